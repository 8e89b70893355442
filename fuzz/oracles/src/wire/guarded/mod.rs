//! Histories of one or two guards among well-behaved peers, against a model of the manual.
//!
//! The input draws the flags, a policy, a host and servers, and then one step after another. Each
//! step says what the host, every server and the log must get. Whatever else arrives is a
//! violation too. The model is written from docs/guard.md.

mod arguments;
mod batches;
mod calls;
mod endings;
mod lists;
mod lock;
mod log;
mod model;
mod passing;
mod peer;
mod questions;
mod results;
mod server;
mod session;
mod setup;
mod site;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use crate::{Tally, Violation, ensure};
use tokio::time::{Instant, sleep};
use toolsieve_core::registry::Approval;

use self::calls::Call;
use self::lists::NOTICE;
use self::lock::{Fault, LockFile};
use self::model::Offer;
use self::session::{CALL_DEADLINE, Session, Tamper};
use self::setup::{Flags, SERVERS, Setup};
use self::site::{LASTING, PASSING};
use self::tools::{Listing, Pool};
use toolsieve_generators::Choices;

const MOST_STEPS: usize = 64;
/// The kinds of step, of which the commoner have several numbers.
const STEPS: usize = 32;

pub async fn check(input: &[u8], tally: &mut Tally) -> Result<(), Violation> {
    check_with(input, tally, |guard| guard).await
}

/// `tamper` changes each guard behind the model's back.
async fn check_with(input: &[u8], tally: &mut Tally, tamper: Tamper) -> Result<(), Violation> {
    let mut choices = Choices::new(input);
    let pool = Arc::new(Pool::draw(&mut choices));
    let mut history = History {
        flags: Flags::draw(&mut choices),
        habit: choices.below(STEPS),
        choices,
        lock: LockFile::new(Arc::clone(&pool)),
        pool,
        sessions: Vec::new(),
        last_deadline: Instant::now(),
        trace: Vec::new(),
        tamper,
    };
    history.run().await.map_err(|violation| {
        history.trace.reverse();
        let kind = violation.cause().split_off(1);
        let steps = history.trace.join(" < ");
        Violation::new(kind, format!("{:.700}; latest step first: {steps}", violation.detail()))
    })?;
    tally.pass()
}

struct History<'a> {
    choices: Choices<'a>,
    flags: Flags,
    /// The kind of step that this history keeps coming back to, so that it goes deep in one respect.
    habit: usize,
    pool: Arc<Pool>,
    lock: LockFile,
    /// The guards that are running. Steps act on the last.
    sessions: Vec<Session>,
    /// No call that is open at a server is older than this.
    last_deadline: Instant,
    trace: Vec<String>,
    tamper: Tamper,
}

impl History<'_> {
    async fn run(&mut self) -> Result<(), Violation> {
        let tools: Vec<_> =
            (0..self.flags.servers).map(|_| tools::listing(&mut self.choices)).collect();
        self.start(&tools).await?;
        for _ in 0..MOST_STEPS {
            self.ensure_nothing_else().await?;
            if self.choices.is_spent() {
                break;
            }
            self.step().await?;
        }
        while let Some(mut session) = self.sessions.pop() {
            self.trace.push("the host lists and leaves".to_owned());
            session.list(&mut self.lock).await?;
            session.stop().await?;
        }
        Ok(())
    }

    async fn step(&mut self) -> Result<(), Violation> {
        if self.last_deadline.elapsed() > CALL_DEADLINE / 2 {
            return self.idle().await;
        }
        let History { choices, lock, sessions, trace, .. } = self;
        let session = sessions.last_mut().expect("a guard is running");
        let choice = if choices.one_in(2) { self.habit } else { choices.below(STEPS) };
        let server = choices.below(session.servers.len());
        // The newest call is the likeliest to go on, so that most calls get to their end.
        let open = session.calls.len();
        match choice {
            0..10 if open > 0 => session.advance(open - 1, choices, lock, trace).await,
            10 if open > 0 => session.advance(choices.below(open), choices, lock, trace).await,
            0..15 => {
                let call = Call::draw(session, choices);
                let refusal = choices.rarely(8, &[&PASSING[..], &LASTING].concat());
                let site = session.servers[server].site().filter(|_| refusal.is_some());
                site.into_iter().for_each(|mut it| it.refusal = Some("tools/call").zip(refusal));
                trace.push(format!("{call:?}, and {server} refuses with {refusal:?}"));
                session.call(call).await
            }
            15..18 => {
                trace.push("the host lists".to_owned());
                session.list(lock).await
            }
            18 if session.is_due(server) => {
                trace.push(format!("the host lists, and {} is slow", SERVERS[server]));
                session.list_past(server, lock).await
            }
            18..23 if session.is_running(server) => self.change(server).await,
            18..25 => session.pass(choices, trace).await,
            25..29 if !self.flags.locked => session.pass(choices, trace).await,
            25..27 => self.edit_lock(server).await,
            27..29 => self.harm_lock().await,
            29 if session.is_running(server) && choices.one_in(2) => {
                trace.push(format!("{} exits", SERVERS[server]));
                session.exit(server, choices.pick(&[404, 400])).await?;
                // Over HTTP it is back at once, which the guard learns within a minute.
                if session.is_running(server) { self.idle().await } else { Ok(()) }
            }
            29 => self.idle().await,
            _ => self.change_guards().await,
        }
    }

    async fn start(&mut self, tools: &[Listing]) -> Result<(), Violation> {
        let setup = Setup::draw(self.flags, &self.pool, &mut self.choices);
        let all_reachable = setup.servers.iter().all(|server| server.reachable);
        let slow = self.choices.one_in(8) && all_reachable && !setup.is_sole();
        self.trace.push(format!("{setup:?} starts with {tools:?}, the first slow: {slow}"));
        let mut session = Session::start(setup, tools, &self.lock, self.tamper);
        session.servers[0].state().held = slow.then(Vec::new);
        session.greet().await?;
        if slow {
            session.list_past(0, &mut self.lock).await?;
        }
        session.take_lists(&mut self.lock)?;
        self.sessions.push(session);
        Ok(())
    }

    /// Turns to the other guard, starts a second on the same lock, or restarts this one.
    async fn change_guards(&mut self) -> Result<(), Violation> {
        let restart = self.choices.one_in(2);
        if !restart && self.sessions.len() == 2 {
            self.trace.push("the other guard".to_owned());
            self.sessions.reverse();
            return Ok(());
        }
        if self.lock.is_readable() { self.add_guard(restart).await } else { Ok(()) }
    }

    async fn add_guard(&mut self, in_place_of_last: bool) -> Result<(), Violation> {
        let servers = &self.sessions.last().expect("a guard is running").servers;
        let mut tools: Vec<_> = servers.iter().map(|server| server.state().tools.clone()).collect();
        if let Some(session) = self.sessions.pop_if(|_| in_place_of_last) {
            self.trace.push("the host leaves".to_owned());
            session.stop().await?;
        }
        if self.choices.one_in(2) {
            tools::change(&mut tools[0], tools::name(&mut self.choices), &mut self.choices);
        }
        self.start(&tools).await
    }

    /// A server changes a tool, or begins or ceases to fail its lists, and may announce that.
    async fn change(&mut self, server: usize) -> Result<(), Violation> {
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
            let (id, tools, failing) = (SERVERS[server], &state.tools, state.failing);
            self.trace
                .push(format!("{id} has {tools:?}, failing: {failing}, says so: {announced}"));
        }
        if announced {
            session.announce(server, self.choices.rarely(4, &PASSING)).await
        } else if session.model.servers[server].failed {
            // It is tried again at a time of the guard's choosing, but within a minute.
            self.idle().await?;
            let asked =
                !self.sessions.last().is_some_and(|it| it.servers[server].state().given.is_empty());
            ensure!(asked, "not-listed-again", "{} after its failure", SERVERS[server]);
            Ok(())
        } else {
            Ok(())
        }
    }

    /// A person approves a tool, or pins a server anew.
    async fn edit_lock(&mut self, server: usize) -> Result<(), Violation> {
        let session = self.sessions.last().expect("a guard is running");
        let (setup, model) = (&session.setup, &session.model);
        let mut hidden = model.tools().filter(|it| model.judge(setup, it.0, it.1).is_err());
        let any = (server, tools::name(&mut self.choices));
        let (server, name) = hidden.nth(self.choices.below(3)).unwrap_or(any);
        match model.definition(server, name).filter(|_| !self.choices.one_in(6)) {
            Some(kind) => {
                let tool = Offer { server, name, kind };
                let approval = self.choices.pick(&[Approval::Reviewed, Approval::Always]);
                self.trace.push(format!("a person approves {tool:?}: {approval:?}"));
                self.lock.approve(tool, approval)?;
            }
            None => {
                self.trace.push(format!("a person pins {}", SERVERS[server]));
                self.lock.pin(server, &session.servers[server].state().tools);
            }
        }
        sleep(NOTICE).await;
        Ok(())
    }

    /// Something happens to the lock file, and the next step may come before any guard has looked.
    async fn harm_lock(&mut self) -> Result<(), Violation> {
        use Fault::*;
        let History { choices, lock, sessions, trace, .. } = self;
        let servers = &sessions.last().expect("a guard is running").servers;
        let as_they_are = servers.iter().map(|it| it.state().tools.clone()).enumerate();
        let swap = Swap(as_they_are.filter(|_| choices.one_in(2)).collect());
        let faults = [Delete, swap, WriteProtect, Mend, Spoil, DeleteFolder];
        let fault = &faults[choices.pick(&[0, 0, 1, 1, 2, 2, 3, 3, 4, 5])];
        trace.push(format!("the lock suffers {fault:?}"));
        let before = lock.pins.clone();
        lock.suffer(fault);
        let is_loss = before.keys().any(|server| !lock.pins.contains_key(server));
        match choices.below(3) {
            // Only a deletion leaves no doubt about what the guards then hold.
            _ if !matches!(fault, Delete) => {}
            0 => {}
            1 => sessions.last_mut().expect("a guard is running").list(lock).await?,
            _ if sessions.len() == 1 => self.add_guard(false).await?,
            _ => {}
        }
        sleep(NOTICE).await;
        let lines = self.sessions.iter().flat_map(|it| it.log.take(|line| line["event"] == "lock"));
        // A guard that has just started may have filled the file again.
        let is_noticed = lines.count() > 0 || self.sessions.len() > 1;
        ensure!(is_noticed || !is_loss, "lock-not-logged", "though it has lost pins");
        Ok(())
    }

    /// Nobody does anything until every deadline has passed.
    async fn idle(&mut self) -> Result<(), Violation> {
        self.trace.push("a minute passes".to_owned());
        sleep(CALL_DEADLINE + Duration::from_secs(1)).await;
        self.last_deadline = Instant::now();
        for session in &mut self.sessions {
            session.expect_deadlines().await?;
        }
        Ok(())
    }

    async fn ensure_nothing_else(&mut self) -> Result<(), Violation> {
        self.sessions.iter_mut().try_for_each(|it| it.take_lists(&mut self.lock))?;
        let writers = self.sessions.iter().filter(|_| !self.flags.observe);
        let holds: Vec<_> = writers.filter_map(|it| it.model.pins.as_ref()).collect();
        if self.lock.look(&holds)? && self.sessions.len() > 1 {
            sleep(NOTICE).await;
        }
        self.sessions.iter_mut().try_for_each(|it| it.ensure_nothing_else(&mut self.lock))
    }
}

#[cfg(test)]
mod tests {
    use toolsieve_core::export::Provider;
    use toolsieve_wire::client::Options;

    use super::*;
    use crate::wire::block_on;

    #[test]
    fn a_guard_that_differs_from_the_model_is_caught() {
        let wrong: [(Tamper, &str); 4] = [
            (|guard| guard.observe(true), "/observed-wrong"),
            (|guard| guard.provider(Provider::Anthropic), "/tool-not-listed"),
            (|guard| guard.on_report(|_| {}), "/listed-not-logged"),
            (|guard| guard.options(Options::default()), "/unanswered-to-host"),
        ];
        for (tamper, cause) in wrong {
            let is_caught = (0..200).any(|seed| {
                let mut input = vec![0; 40 + seed % 100];
                fastrand::Rng::with_seed(seed as u64).fill(&mut input);
                let outcome = block_on(check_with(&input, &mut Tally::default(), tamper));
                outcome.is_err_and(|violation| violation.cause() == cause)
            });
            assert!(is_caught, "{cause}");
        }
    }
}
