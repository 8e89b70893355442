//! What becomes of a call that a server has got: progress, a result, or no answer.

use super::*;

/// How many calls follow one another in one step.
const CALLS: usize = 12;

impl Session {
    /// Half the time a call that gets through is repeated, so that most of the time goes to answers.
    pub(super) async fn calls(&mut self, choices: &mut Choices<'_>) -> Checked {
        let (open, repeats, mut last) = (self.calls.len(), choices.one_in(2), None::<Call>);
        for _ in 0..if self.view().is_empty() { 1 } else { CALLS } {
            let call = last.take().unwrap_or_else(|| Call::draw(self, choices));
            self.call(call.clone()).await?;
            last = self.calls.get(open).filter(|it| repeats && it.sent().is_some()).map(|_| call);
            // A server may ask without end.
            for _ in 0..2 * MOST_ROUNDS {
                if self.calls.len() > open {
                    self.advance(open, choices).await?;
                }
            }
        }
        Ok(())
    }

    /// Takes the open call `index` one step further.
    pub(super) async fn advance(&mut self, index: usize, choices: &mut Choices<'_>) -> Checked {
        let mut call = self.calls.remove(index);
        let Some(sent) = call.sent().cloned() else { return self.confirm(call, choices).await };
        let (server, own) = (&self.servers[sent.server].peer, &self.setup.servers[sent.server]);
        // An older server does not say which call a question is for, so a newer host may get it
        // with any of them.
        let is_alone = !self.calls.iter().any(|other| other.is_at(sent.server));
        // The guard would list, and send the call once more, if its headers were refused.
        let repeats = own.over_http && own.is_modern() && !call.is_repeated && call.questions == 0;
        // A server that has asked twice is likely to ask again.
        match if call.questions > 1 && !choices.one_in(16) { 0 } else { choices.below(16) } {
            0 | 1 if is_alone || !self.setup.is_modern() => self.relay(call, choices).await,
            2 | 3 => {
                let (method, token) = ("notifications/progress", &call.fields["progressToken"]);
                let params = |token| json!({"progressToken": token, "progress": 1});
                server.say(peer::notification(method, &params(token))).await;
                let expected = params(call.later_token.as_ref().unwrap_or(token));
                self.calls.push(call);
                self.host.gets(method, &expected)
            }
            4 => {
                // The server is told, and a result that crosses the cancellation goes nowhere.
                self.host.say(peer::cancellation(&call.id)).await;
                server.say(peer::result(&sent.id, r#"{"content":[]}"#)).await;
                server.cancels(&sent.id)
            }
            5 if repeats
                && sent.offer.is_some_and(|it| self.judge(it.key()).is_ok())
                && !self.model.failed.contains(&sent.server) =>
            {
                server.say(peer::error(&sent.id, -32_020)).await;
                self.was_listed(sent.server)?;
                self.take_lists()?;
                call.is_repeated = true;
                self.expect_judged(call)
            }
            6 if !own.over_http && choices.one_in(4) => {
                let whole = peer::result(&sent.id, r#"{"content":[{"type":"text","text":""}]}"#);
                server.say_as_it_is(whole[..whole.len() - choices.between(1, 30)].to_owned()).await;
                self.expect_failure(&call, sent.server)
            }
            _ => {
                let tool = sent.offer.and_then(|it| self.setup.tool(it).entries[0].definition());
                let tool = tool.map_or(json!({}), |it| it.to_value());
                self.reply(&call.id, &sent, &tool, choices).await
            }
        }
    }

    /// A server exits. That fails its own open calls, and no others.
    pub(super) async fn exit(&mut self, server: usize, forgotten: u16) -> Checked {
        self.servers[server].exit(forgotten);
        settle().await;
        let failed: Vec<_> = self.calls.extract_if(.., |call| call.is_at(server)).collect();
        failed.iter().try_for_each(|call| self.expect_failure(call, server))?;
        if self.is_running(server) { Ok(()) } else { self.take_failure(server) }
    }

    /// The deadline for calls has passed. Only an older host's person may take longer.
    pub(super) async fn expect_deadlines(&mut self) -> Checked {
        for call in take(&mut self.calls) {
            match &call.stage {
                Stage::Sent(sent) => {
                    self.expect_failure(&call, sent.server)?;
                    self.servers[sent.server].peer.cancels(&sent.id)?;
                }
                Stage::Unconfirmed(_, question) if self.setup.is_modern() => {
                    self.expect_void(&call, question).await?;
                }
                _ => self.calls.push(call),
            }
        }
        Ok(())
    }
}
