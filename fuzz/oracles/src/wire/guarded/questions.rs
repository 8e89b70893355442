//! Questions to the host in the middle of a call, in the form of either era.

use super::*;

/// The guard gives up on a call whose server has answered so often with questions.
pub(super) const MOST_ROUNDS: usize = 16;
const METHODS: [&str; 3] = ["roots/list", "sampling/createMessage", "elicitation/create"];

/// A question that the host has got.
#[derive(Clone)]
pub(super) struct Question {
    /// The id of the request, or its key in `inputRequests`.
    pub(super) id: Value,
    pub(super) params: Value,
    state: Value,
}

impl Question {
    /// The form accepted, with `tick` in each of its boxes.
    pub(super) fn filled(&self, tick: &Value) -> Value {
        let fields = members(&self.params["requestedSchema"]["properties"]);
        json!({"action": "accept", "content": Value::from_iter(fields.map(|it| (it.0, tick.clone())))})
    }

    /// The members with which a host of 2026-07-28 answers.
    pub(super) fn input(&self, answer: &Value) -> Value {
        let key = self.id.as_str().unwrap_or_default();
        json!({"inputResponses": {key: answer}, "requestState": self.state})
    }
}

impl Session {
    /// Takes the question that the host must have got during `call`.
    pub(super) fn question(&self, call: &Call, method: &str) -> Checked<Question> {
        if !self.setup.is_modern() {
            let mut request = self.host.expect(method)?.json;
            let (id, params) = (request["id"].take(), request["params"].take());
            return Ok(Question { id, params, state: Value::Null });
        }
        let response = self.response(&call.id)?;
        let result = &response.json["result"];
        let asked = members(&result["inputRequests"]).find(|it| it.1["method"] == method);
        let asked = asked.filter(|_| result["resultType"] == "input_required");
        let (key, request) = asked.ok_or_else(|| Violation::new("not-asked", method))?;
        let (params, state) = (request["params"].clone(), result["requestState"].clone());
        Ok(Question { id: key.as_str().into(), params, state })
    }

    pub(super) async fn answer(&mut self, call: &mut Call, question: &Question, answer: &Value) {
        if self.setup.is_modern() {
            let members = call.members(Some(&question.input(answer)));
            let mut fields = call.fields.clone();
            fields["progressToken"] = self.last_id.into();
            call.later_token = Some(self.last_id.into());
            call.id = self.send("tools/call", &members, fields);
        } else {
            self.host.send(peer::result(&question.id, answer));
        }
        settle().await;
    }

    /// The server asks the host something, and must get the host's answer.
    pub(super) async fn relay(&mut self, mut call: Call, choices: &mut Choices<'_>) -> Checked {
        let Some(sent @ Sent { server, .. }) = call.sent().cloned() else { unreachable!() };
        let draw = |choices: &mut Choices| {
            let params = json!({"message": PRIVATE, "mode": choices.pick(&["form", "url"])});
            json!({"method": choices.pick(&METHODS), "params": params})
        };
        if !self.setup.servers[server].is_modern() {
            // The id of a server's request may be one that the guard uses too.
            let mut request = draw(choices);
            (request["jsonrpc"], request["id"]) = ("2.0".into(), sent.id.clone());
            self.servers[server].peer.send(request.to_string());
            let answer = self.pass_on(&mut call, &request).await?;
            let response = self.servers[server].peer.response(&sent.id)?;
            holds(response.json["result"] == answer, "answer-wrong")?;
            self.calls.push(call);
            return Ok(());
        }
        let (count, state) = (choices.pick(&[1, 1, 2, 0]), choices.rarely(2, &["s", "t"]));
        let requests = Value::from_iter((0..count).map(|at| (format!("k{at}"), draw(choices))));
        let mut input = Value::from_iter(state.map(|it| ("requestState", it)));
        let mut result = input.clone();
        result["resultType"] = "input_required".into();
        result["inputRequests"] = requests.clone();
        self.servers[server].peer.say(peer::result(&sent.id, &result)).await;
        // Unless that would lose a person's yes, a newer host gets it all, and makes a new call.
        let is_passed = self.setup.is_modern() && !sent.confirmed;
        for (key, request) in members(&requests) {
            let answer = &mut input["inputResponses"][key];
            *answer = if is_passed { json!({}) } else { self.pass_on(&mut call, request).await? };
        }
        (call.input, call.questions) = (Some(input), call.questions + 1);
        if is_passed {
            let response = self.response(&call.id)?;
            holds(response.json["result"] == result, "question-wrong")?;
            self.call(call).await
        } else if call.questions == MOST_ROUNDS {
            self.expect_failure(&call, server)
        } else {
            self.expect_sent(call, server, sent.offer, sent.confirmed)
        }
    }

    /// The host must get `request`, with the id of a page if its era has those. Gives its answer.
    async fn pass_on(&mut self, call: &mut Call, request: &Value) -> Checked<Value> {
        settle().await;
        let mut question = self.question(call, request["method"].as_str().unwrap_or_default())?;
        let id = question.params.as_object_mut().and_then(|it| it.remove("elicitationId"));
        let is_bridged = request["id"].is_null() && !self.setup.is_modern();
        let has_right_id = id.is_some() == (is_bridged && request["params"]["mode"] == "url");
        holds(question.params == request["params"] && has_right_id, "question-wrong")?;
        let answer = json!({"to": question.id, "said": self.last_id});
        self.answer(call, &question, &answer).await;
        Ok(answer)
    }
}
