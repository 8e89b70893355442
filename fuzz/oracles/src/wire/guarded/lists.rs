//! The steps that change or fetch lists.

use super::*;

/// The time within which a guard acts on an announcement or an approval.
pub(super) const NOTICE: Duration = Duration::from_millis(252);
/// How long a list waits for one of several servers.
const RELIST_WAIT: Duration = Duration::from_millis(500);

impl Session {
    /// The host lists. Every healthy server is asked, unless its last list is news to the host.
    pub(super) async fn list(&mut self) -> Checked {
        let due: Vec<_> = (0..self.servers.len()).filter(|&it| self.is_due(it)).collect();
        let response = self.ask("tools/list", "", json!({})).await?;
        due.into_iter().try_for_each(|server| self.was_listed(server))?;
        self.take_lists()?;
        self.check_list(&response)
    }

    /// The host lists while `slow` does not answer, and must not be kept waiting for it.
    pub(super) async fn list_past(&mut self, slow: usize) -> Checked {
        let first = !self.model.listed.contains_key(&slow);
        self.servers[slow].state().held.get_or_insert_default();
        let id = self.send("tools/list", "", json!({}));
        sleep(if first || self.setup.is_sole() { FIRST_WAIT } else { RELIST_WAIT }).await;
        settle().await;
        self.take_lists()?;
        self.check_list(&self.response(&id)?)?;
        // Another guard may have put the server's pins back meanwhile. This one has written none.
        self.model.absorb(&self.lock.borrow().peek(slow));
        if self.calls.iter().any(|call| call.is_at(slow)) {
            // It may be at work on that call, which is no failure.
            sleep(LIST_DEADLINE).await;
            self.take_lists()?;
            self.model.absorb(&self.lock.borrow().peek(slow));
        }
        self.servers[slow].catch_up();
        // A server gets as long a rest as its last list took.
        sleep(FIRST_WAIT + NOTICE).await;
        self.take_lists()
    }

    pub(super) fn is_due(&self, server: usize) -> bool {
        let healthy = self.is_running(server) && !self.model.failed.contains(&server);
        healthy && !self.unseen.contains(&server)
    }

    /// A server says that its tools have changed, and must be listed again, past a `refusal`.
    pub(super) async fn announce(&mut self, server: usize, refusal: Option<u16>) -> Checked {
        let refusal = self.servers[server].site().and_then(|mut site| {
            site.refusal = Some("tools/list").zip(refusal);
            site.refusal
        });
        let method = "notifications/tools/list_changed";
        self.servers[server].announce(method, "toolsListChanged", json!({}));
        sleep(if refusal.is_some() { 2 * FIRST_WAIT } else { NOTICE }).await;
        self.was_listed(server)
    }

    pub(super) fn was_listed(&self, server: usize) -> Checked {
        holds(!self.servers[server].state().given.is_empty(), "not-listed-again")
    }

    /// Brings the model up to date with the lock, and with what the servers have answered.
    pub(super) fn take_lists(&mut self) -> Checked {
        self.model.absorb(&self.lock.borrow().pins);
        self.note_view();
        for server in 0..self.servers.len() {
            let given = take(&mut self.servers[server].state().given);
            for listing in given {
                self.unseen.push(server);
                let Some(listing) = listing else {
                    self.take_failure(server)?;
                    continue;
                };
                self.check_news(server, &listing)?;
                self.model.refresh(server, &listing, true);
                if !self.setup.flags.observe {
                    self.lock.borrow_mut().note(server, &listing);
                }
                self.note_view();
            }
        }
        Ok(())
    }

    pub(super) fn take_failure(&mut self, server: usize) -> Checked {
        let about = |line: &Value| line["server"] == SERVERS[server];
        if self.model.failed.contains(&server) {
            // It is logged again if the cause is another.
            self.log.lines("failed", 1, about);
        } else {
            self.log.expect("failed", about)?;
        }
        self.model.fail(server);
        self.note_view();
        Ok(())
    }

    fn check_news(&self, server: usize, listing: &Listing) -> Checked {
        let about = |line: &Value| line["server"] == SERVERS[server];
        let before = self.model.listed.get(&server);
        if before.is_none() || self.model.failed.contains(&server) {
            self.log.expect("listed", about)?;
        }
        let Some(before) = before else { return Ok(()) };
        for (at, name) in self.setup.pool.names.iter().enumerate() {
            if before.get(&at).map(|it| &it.kind) != listing.get(&at) {
                self.log.expect("drift", |it| about(it) && it["tool"] == *name)?;
            }
        }
        Ok(())
    }

    fn note_view(&mut self) {
        let differs = |shown: &Vec<Offer>| *shown != self.view();
        self.outdated = self.outdated || self.shown.as_ref().is_some_and(differs);
    }

    fn check_list(&mut self, response: &Seen) -> Checked {
        let (view, tools) = (self.view(), &response.json["result"]["tools"]);
        for offer in &view {
            let name = self.setup.listed_name(offer.server, offer.name);
            let tool = inside(tools).find(|tool| tool["name"] == name);
            let listed = || Value::from_iter(inside(tools).map(|tool| tool["name"].clone()));
            let lost = || Violation::new("tool-not-listed", format_args!("{name} in {}", listed()));
            let tool = tool.ok_or_else(lost)?;
            check_tool(&self.setup, *offer, tool)?;
            self.definitions.insert((offer.name, offer.kind), tool.clone());
        }
        ensure!(inside(tools).count() == view.len(), "hidden-tool-listed", "beside {view:?}");
        (self.shown, self.outdated, self.unseen) = (Some(view), false, Vec::new());
        self.told.store(false, Ordering::Relaxed);
        Ok(())
    }

    /// A host that can be told is told when its list goes out of date, and only then.
    pub(super) fn check_announcements(&self) -> Checked {
        let told = self.told.load(Ordering::Relaxed);
        let hears = self.setup.listens[0] || !self.setup.is_modern();
        let view = self.view();
        let stale = self.shown.as_ref().is_some_and(|shown| *shown != view);
        ensure!(told || !stale || !hears, "change-untold", "{:?} became {view:?}", self.shown);
        ensure!(!told || self.outdated && hears, "told-of-no-change", "{view:?}");
        Ok(())
    }

    /// Each hidden tool has been logged with a true reason, and with the command that lifts it.
    pub(super) fn check_hidden(&mut self) -> Checked {
        self.hidden.extend(self.log.lines("hidden", usize::MAX, |_| true));
        for offer in self.as_sent().filter_map(|it| self.definition(it.key())) {
            let Err(reasons) = self.judge(offer.key()) else { continue };
            let fingerprint = self.setup.tool(offer).fingerprint().to_string();
            let explains = |line: &Value| {
                let [reason, message] = ["reason", "message"].map(|it| line[it].as_str().unwrap());
                line["server"] == SERVERS[offer.server]
                    && line["fingerprint"] == fingerprint
                    && reasons.contains(&reason)
                    && LIFTED.contains(&reason) == advises(&self.setup, offer, message)
            };
            ensure!(self.hidden.iter().any(explains), "hidden-not-logged", "{offer:?} {reasons:?}");
        }
        Ok(())
    }
}

/// Whether `text` ends with a command that a shell would read as the approval of this tool.
pub(super) fn advises(setup: &Setup, offer: Offer, text: &str) -> bool {
    let command = text.split_once("with: toolsieve approve ").and_then(|(_, it)| shlex::split(it));
    let (words, name) = (command.unwrap_or_default().join("\0"), &setup.pool.names[offer.name]);
    let end_of_options = if name.starts_with('-') { "--\0" } else { "" };
    words.contains(&format!("{end_of_options}{}\0{name}", SERVERS[offer.server]))
        && words.contains(&format!("--fingerprint\0{}", setup.tool(offer).fingerprint()))
}

fn check_tool(setup: &Setup, offer: Offer, tool: &Value) -> Checked {
    let sent = setup.flags.observe.then(|| setup.tool(offer).sent.clone());
    let mut expected = sent.or_else(|| setup.shown(offer)).unwrap_or_default();
    expected["name"] = tool["name"].clone();
    if !setup.flags.observe {
        expected["inputSchema"] = unmarked(&expected["inputSchema"]);
        // The oracle `calls` holds the part that is shown to the whole.
        if let Some(whole) = expected.get_mut("outputSchema") {
            *whole = tool["outputSchema"].clone();
        }
    }
    ensure!(*tool == expected, "wrong-definition-listed", "{tool} for {expected}");
    Ok(())
}

fn unmarked(schema: &Value) -> Value {
    let mut schema = schema.clone();
    schema.as_object_mut().map(|members| members.remove("x-mcp-header"));
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    fields.into_iter().flatten().for_each(|(_, field)| *field = unmarked(field));
    schema
}
