//! Histories of one or two guards among well-behaved peers, against a model of the manual.
//!
//! The input draws the flags, a policy, a host and servers, and then one step after another, of a
//! few kinds. Each step says what the host, every server and the log must get. Whatever else arrives is
//! a violation too. The model is written from docs/guard.md.

mod answers;
mod arguments;
mod calls;
mod endings;
mod lists;
mod lock;
mod log;
mod offers;
mod passing;
mod questions;
mod results;
mod server;
mod session;
mod setup;
mod site;
mod tools;

// The modules above are the parts of one oracle, and take these names from here.
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tokio::io::split;
use tokio::time::{Instant, sleep};
use toolsieve_core::call::Outcome;
use toolsieve_core::registry::{Approval, Audience};
use toolsieve_core::{Verdict, inert};
use toolsieve_generators::Choices;
use toolsieve_judge::Schema;
use toolsieve_judge::schema::inside;
use toolsieve_wire::guard::Guard;

use self::{calls::*, lists::*, lock::*, log::Log, offers::Offer, passing::*};
use self::{questions::*, results::*, server::*, session::*, setup::*, site::*, tools::*};
use super::Tamper;
use super::peer::{self, PRIVATE, Peer, Seen, meta, settle, spelling, written};
use crate::drawing::{Swarm, fork, members, places};
use crate::registry::model::{self, Key, Kind, LIFTED, Listing, Model, Name, Pin, Pins};
use crate::registry::rules::{ADDED, Rules, SETTINGS, respelled};
use crate::story::{Checked, holds, tell, with_story};
use crate::{Tally, Violation, ensure};

/// What the steps of one history may cost together. Most cost one.
const MOST_STEPS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Call,
    /// Many calls, each taken to its end. They are far cheaper than as steps.
    Calls,
    List,
    Change,
    Pass,
    EditLock,
    HarmLock,
    Exit,
    Idle,
    Guards,
}

pub async fn check(input: &[u8], tally: &mut Tally) -> Checked {
    check_with(Choices::new(input), |guard| guard).await.and_then(|()| tally.pass())
}

async fn check_with(mut choices: Choices<'_>, tamper: Tamper) -> Checked {
    use Step::*;
    let pool = Arc::new(Pool::draw(&mut choices));
    let common = [Calls, Call, Change, Change, Change, Pass, Pass, Pass];
    let all = [&common[..], &[List, List, EditLock, HarmLock, Exit, Idle, Guards]].concat();
    // Many bugs need one odd answer and no history, so some histories are nothing but answers.
    let count = choices.pick(&[0, 1, 2, 2, 3, 4]);
    let steps = Vec::from_iter(
        (0..count.max(1)).map(|_| if count == 0 { Calls } else { choices.pick(&all) }),
    );
    // The world suits the steps, or most of them would do nothing.
    let has = |step| steps.contains(&step);
    let flags = Flags {
        servers: choices.rarely(if has(Pass) { 8 } else { 3 }, &[2, 2, 3]).unwrap_or(1),
        locked: has(EditLock) || has(HarmLock) || choices.one_in(if has(Guards) { 2 } else { 16 }),
        observe: choices.one_in(16),
        http_share: if has(Exit) { 3 } else { choices.pick(&[1, 2]) },
        swarm: Swarm::draw(&mut choices),
    };
    let lock = Rc::new(RefCell::new(LockFile::new(Arc::clone(&pool), flags.locked)));
    let (sessions, last_deadline) = (Vec::new(), Instant::now());
    let history = History { choices, flags, steps, pool, lock, sessions, last_deadline, tamper };
    with_story(history.run().await)
}

struct History<'a> {
    choices: Choices<'a>,
    flags: Flags,
    /// The kinds of step that this history has.
    steps: Vec<Step>,
    pool: Arc<Pool>,
    lock: Rc<RefCell<LockFile>>,
    /// The guards that are running. Steps act on the last.
    sessions: Vec<Session>,
    /// No call that is open at a server is older than this.
    last_deadline: Instant,
    tamper: Tamper,
}

impl History<'_> {
    async fn run(mut self) -> Checked {
        let tools = Vec::from_iter((0..self.flags.servers).map(|_| listing(&mut self.choices)));
        self.start(&tools).await?;
        let mut cost = 0;
        while cost < MOST_STEPS && !self.choices.is_spent() {
            self.ensure_nothing_else().await?;
            // Any step matters most to a call that is under way.
            let calls = self.session().calls.is_empty() && self.choices.one_in(4);
            let step = if calls { Step::Call } else { self.choices.pick(&self.steps) };
            self.step(step).await?;
            // Little can happen once all servers are gone.
            let is_alive = (0..self.flags.servers).any(|it| self.session().is_running(it));
            cost += if step == Step::Calls || !is_alive { 4 } else { 1 };
        }
        self.ensure_nothing_else().await?;
        while let Some(mut session) = self.sessions.pop() {
            session.list().await?;
            session.stop().await?;
        }
        Ok(())
    }

    fn session(&self) -> &Session {
        self.sessions.last().expect("a guard is running")
    }

    async fn step(&mut self, step: Step) -> Checked {
        if self.last_deadline.elapsed() > CALL_DEADLINE / 2 {
            return self.idle().await;
        }
        let (guards, History { choices, sessions, .. }) = (self.sessions.len(), &mut *self);
        let session = sessions.last_mut().expect("a guard is running");
        let (server, open) = (choices.below(session.servers.len()), session.calls.len());
        if open > 0 && step != Step::Calls && choices.one_in(3) {
            // The newest call is the likeliest to go on, so that most calls get to their end.
            let index = if choices.one_in(4) { choices.below(open) } else { open - 1 };
            return session.advance(index, &mut fork(choices)).await;
        }
        match step {
            Step::Call => {
                let call = Call::draw(session, &mut fork(choices));
                let refusal = choices.rarely(8, &[&PASSING[..], &LASTING].concat());
                let site = session.servers[server].site().filter(|_| refusal.is_some());
                site.into_iter().for_each(|mut it| it.refusal = Some("tools/call").zip(refusal));
                session.call(call).await
            }
            Step::Calls => session.calls(&mut fork(choices)).await,
            Step::List if session.is_due(server) && choices.one_in(3) => {
                session.list_past(server).await
            }
            Step::Change if session.is_running(server) => self.change(server).await,
            Step::List | Step::Change => session.list().await,
            Step::Pass => session.pass(&mut fork(choices)).await,
            Step::EditLock => self.edit_lock(server).await,
            Step::HarmLock => self.harm_lock().await,
            Step::Exit if session.is_running(server) && choices.one_in(2) => {
                tell(format_args!("{} exits", SERVERS[server]));
                session.exit(server, choices.pick(&[404, 400])).await?;
                // Over HTTP it is back at once, which the guard learns within a minute.
                if session.is_running(server) { self.idle().await } else { Ok(()) }
            }
            Step::Idle if choices.one_in(2) => self.idle().await,
            // It turns to the other guard, or starts a second on the same lock, or restarts this one.
            Step::Guards if guards == 2 && choices.one_in(2) => {
                self.sessions.reverse();
                Ok(())
            }
            Step::Guards if session.lock.borrow().is_readable() && choices.one_in(2) => {
                let restarts = guards == 2 || choices.one_in(2);
                self.add_guard(restarts).await
            }
            _ => Ok(()),
        }
    }

    async fn start(&mut self, tools: &[Listing]) -> Checked {
        let setup = Setup::draw(self.flags, &self.pool, &mut fork(&mut self.choices));
        let all_reachable = setup.servers.iter().all(|server| server.reachable);
        let slow = self.choices.one_in(8) && all_reachable;
        tell(format_args!("a guard starts with {}", setup.rules.toml()));
        let mut session = Session::start(setup, tools, &self.lock, self.tamper);
        session.servers[0].state().held = slow.then(Vec::new);
        session.greet().await?;
        // Another guard may just have put back what the lock had lost.
        for server in 0..tools.len() {
            let pins = self.lock.borrow().peek(server);
            if self.sessions.iter().any(|it| it.model.pins.get(&server) == pins.get(&server)) {
                session.model.absorb(&pins);
            }
        }
        if slow && session.setup.is_sole() {
            session.call_early(&mut fork(&mut self.choices)).await?;
        } else if slow {
            session.list_past(0).await?;
        }
        session.take_lists()?;
        if self.choices.one_in(2) {
            session.list().await?;
        }
        self.sessions.push(session);
        Ok(())
    }

    async fn add_guard(&mut self, in_place_of_last: bool) -> Checked {
        let servers = &self.session().servers;
        let mut tools: Vec<_> = servers.iter().map(|server| server.state().tools.clone()).collect();
        if let Some(session) = self.sessions.pop_if(|_| in_place_of_last) {
            session.stop().await?;
        }
        if self.choices.one_in(2) {
            tools::change(&mut tools[0], tools::name(&mut self.choices), &mut self.choices);
        }
        self.start(&tools).await
    }

    /// A server changes a tool, or begins or ceases to fail its lists, and may announce that.
    async fn change(&mut self, server: usize) -> Checked {
        let session = self.sessions.last_mut().expect("a guard is running");
        let announced = !self.choices.one_in(4);
        // A change matters most to a call that is under way.
        let called = session.calls.last().and_then(|call| call.meant);
        let called = called.filter(|it| it.0 == server && !self.choices.one_in(4));
        let name = called.map_or_else(|| tools::name(&mut self.choices), |it| it.1);
        {
            let mut state = session.servers[server].state();
            state.failing = self.choices.one_in(8);
            tools::change(&mut state.tools, name, &mut self.choices);
            tell(format_args!("{server} has {:?}, failing: {}", state.tools, state.failing));
        }
        if announced {
            return session.announce(server, self.choices.rarely(4, &PASSING)).await;
        } else if !session.model.failed.contains(&server) {
            return Ok(());
        }
        // It is tried again at a time of the guard's choosing, but within a minute.
        self.idle().await?;
        self.session().was_listed(server)
    }

    /// A person approves a tool, or pins a server anew.
    async fn edit_lock(&mut self, server: usize) -> Checked {
        let session = self.sessions.last().expect("a guard is running");
        let hidden = session.as_sent().map(Offer::key).filter(|&it| session.judge(it).is_err());
        let any = (server, tools::name(&mut self.choices));
        let key @ (server, _) = { hidden }.nth(self.choices.below(3)).unwrap_or(any);
        match session.definition(key).filter(|_| !self.choices.one_in(6)) {
            Some(tool) => {
                let approval = self.choices.pick(&[Approval::Reviewed, Approval::Always]);
                tell(format_args!("a person approves {tool:?}: {approval:?}"));
                self.lock.borrow_mut().approve(tool, approval)?;
            }
            None => {
                tell(format_args!("a person pins {}", SERVERS[server]));
                self.lock.borrow_mut().pin(server, &session.servers[server].state().tools);
            }
        }
        sleep(NOTICE).await;
        Ok(())
    }

    /// Something happens to the lock file, and the next step may come before any guard has looked.
    async fn harm_lock(&mut self) -> Checked {
        use Fault::*;
        let History { choices, lock, sessions, .. } = self;
        let servers = &sessions.last().expect("a guard is running").servers;
        let as_they_are = servers.iter().map(|it| it.state().tools.clone()).enumerate();
        let swap = Swap(as_they_are.filter(|_| choices.one_in(2)).collect());
        let faults = [Delete, swap, WriteProtect, Mend, Spoil, DeleteFolder];
        let fault = &faults[choices.pick(&[0, 0, 1, 1, 2, 2, 3, 3, 4, 5])];
        tell(format_args!("the lock suffers {fault:?}"));
        let is_loss = lock.borrow_mut().suffer(fault);
        match choices.below(3) {
            // Only a deletion leaves no doubt about what the guards then hold.
            _ if !matches!(fault, Delete) => {}
            0 => {}
            1 => sessions.last_mut().expect("a guard is running").list().await?,
            _ if sessions.len() == 1 => self.add_guard(false).await?,
            _ => {}
        }
        sleep(NOTICE).await;
        // A guard that has just started may have filled the file again.
        let logged = self.sessions.iter().filter(|it| it.log.take("lock")).count();
        holds(logged > 0 || self.sessions.len() > 1 || !is_loss, "lock-not-logged")
    }

    /// Nobody does anything until every deadline has passed.
    async fn idle(&mut self) -> Checked {
        tell("a minute passes");
        sleep(CALL_DEADLINE + Duration::from_secs(1)).await;
        self.last_deadline = Instant::now();
        for session in &mut self.sessions {
            session.expect_deadlines().await?;
        }
        Ok(())
    }

    async fn ensure_nothing_else(&mut self) -> Checked {
        self.sessions.iter_mut().try_for_each(Session::take_lists)?;
        let writers = self.sessions.iter().filter(|_| !self.flags.observe);
        let held = Vec::from_iter(writers.map(|it| &it.model.pins));
        if self.lock.borrow_mut().look(&held)? && self.sessions.len() > 1 {
            sleep(NOTICE).await;
        }
        self.sessions.iter_mut().try_for_each(Session::ensure_nothing_else)
    }
}

#[test]
fn a_guard_that_differs_from_the_model_is_caught() {
    let wrong: [(Tamper, &str); 4] = [
        (|guard| guard.observe(true), "/listed-not-logged"),
        (|guard| guard.provider(toolsieve_core::export::Provider::Anthropic), "/tool-not-listed"),
        (|guard| guard.on_report(|_| {}), "/listed-not-logged"),
        (|guard| guard.options(Default::default()), "/unanswered-to-host"),
    ];
    for (tamper, cause) in wrong {
        let outcome = |seed| super::block_on(check_with(Choices::from_seed(seed), tamper));
        assert!((0..200).any(|seed| outcome(seed).is_err_and(|it| it.cause() == cause)), "{cause}");
    }
}
