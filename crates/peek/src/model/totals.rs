//! The figures that events report.

use crate::json::Value;

/// Counts of tokens. What a CLI does not tell is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tokens {
    /// As the CLI counts it, with or without what was cached.
    pub(crate) input: Option<u64>,
    /// All input: fresh, read from a cache and written to one.
    pub(crate) total_input: Option<u64>,
    /// The part of that which was read from a cache.
    pub(crate) cached: Option<u64>,
    pub(crate) output: Option<u64>,
}

impl Tokens {
    /// From a CLI whose `input` has the `cached` tokens in it.
    #[inline]
    pub(crate) fn with_cache_inside(counts: [Value<'_>; 3]) -> Self {
        let [input, cached, output] = counts.map(Value::count);
        Self { input, total_input: input, cached, output }
    }

    /// From a CLI that counts what it `read` from a cache and `wrote` to one beside its `input`.
    #[inline]
    pub(crate) fn with_cache_beside(counts: [Value<'_>; 4]) -> Self {
        let [input, read, wrote, output] = counts.map(Value::count);
        let total_input = input.and(sum(input, sum(read, wrote)));
        Self { input, total_input, cached: read, output }
    }

    /// From a `usage` object with the keys of Anthropic's API.
    #[inline]
    pub(crate) fn of_usage(usage: Value<'_>) -> Self {
        let [input, read, wrote, output, total] = usage.pick([
            "input_tokens",
            "cache_read_input_tokens",
            "cache_creation_input_tokens",
            "output_tokens",
            "total_tokens",
        ]);
        Self::with_cache_beside([input, read, wrote, output]).checked_against(total.count())
    }

    /// Some CLIs borrow keys that count the cache beside the input, and count it inside. Their
    /// `total` of all tokens gives them away, since it leaves no room for the cache.
    #[inline]
    pub(crate) fn checked_against(self, total: Option<u64>) -> Self {
        let is_inside = total.is_some_and(|total| total < self.all()) && self.cached <= self.input;
        Self { total_input: if is_inside { self.input } else { self.total_input }, ..self }
    }

    /// All tokens, in and out.
    pub(crate) fn all(self) -> u64 {
        sum(self.total_input, self.output).unwrap_or(0)
    }

    /// The CLI's own counts of in and out, together. With one missing, a part would mislead.
    #[inline]
    pub(crate) fn in_and_out(self) -> Option<u64> {
        self.input.zip(self.output).map(|(input, output)| input.saturating_add(output))
    }

    #[inline]
    fn zip(self, other: Self, join: impl Fn(Option<u64>, Option<u64>) -> Option<u64>) -> Self {
        Self {
            input: join(self.input, other.input),
            total_input: join(self.total_input, other.total_input),
            cached: join(self.cached, other.cached),
            output: join(self.output, other.output),
        }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        self.zip(other, sum)
    }

    /// What these counts have beyond `other`'s.
    pub(crate) fn beyond(self, other: Self) -> Self {
        self.zip(other, |own, other| Some(own?.saturating_sub(other.unwrap_or(0))))
    }

    /// These counts, with `other`'s for those that are missing.
    pub(crate) fn or(self, other: Self) -> Self {
        self.zip(other, Option::or)
    }
}

#[inline]
fn sum(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    a.zip(b).map(|(a, b)| a.saturating_add(b)).or(a).or(b)
}

/// What an event's figures cover.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Scope {
    /// It has no figures.
    #[default]
    Nothing,
    /// One request to the model. A turn's figures are the sum.
    Step,
    /// The message with this fingerprint so far. A later event may count it again.
    Message(u64),
    Turn,
    /// The tokens are those of the whole session so far. If the event tells `own`, the turn
    /// took at least that many.
    Session {
        own: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Totals {
    pub(crate) scope: Scope,
    pub(crate) turns: Option<u64>,
    pub(crate) millis: Option<u64>,
    pub(crate) tokens: Tokens,
    /// The tokens in and out together, if the closing line is to show them.
    pub(crate) shown_tokens: Option<u64>,
    pub(crate) dollars: Option<f64>,
    /// The cost is that of the whole session so far, whatever the scope.
    pub(crate) is_cost_running: bool,
    pub(crate) denials: u64,
}

impl Totals {
    #[inline]
    pub(crate) fn new(scope: Scope, tokens: Tokens) -> Self {
        Self { scope, tokens, shown_tokens: tokens.in_and_out(), ..Self::default() }
    }

    #[inline]
    pub(crate) fn of_turn(tokens: Tokens) -> Self {
        Self::new(Scope::Turn, tokens)
    }

    /// Those of one request to the model.
    #[inline]
    pub(crate) fn of_step(tokens: Tokens) -> Self {
        Self { turns: Some(1), ..Self::new(Scope::Step, tokens) }
    }

    /// What an end event has if the turn's figures are the sum of its steps'.
    pub(crate) fn of_steps(millis: Option<u64>) -> Self {
        Self { scope: Scope::Step, millis, ..Self::default() }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.turns = sum(self.turns, other.turns);
        self.millis = sum(self.millis, other.millis);
        self.tokens = self.tokens.plus(other.tokens);
        self.shown_tokens = sum(self.shown_tokens, other.shown_tokens);
        self.add_dollars(other.dollars.filter(|_| !other.is_cost_running));
    }

    pub(crate) fn add_dollars(&mut self, dollars: Option<f64>) {
        self.dollars = self.dollars.into_iter().chain(dollars).reduce(|a, b| a + b);
    }

    /// The cost, if it is known. CLIs give 0 where they do not know the price.
    pub(crate) fn cost(&self) -> Option<f64> {
        self.dollars.filter(|dollars| dollars.is_finite() && *dollars > 0.0)
    }
}
