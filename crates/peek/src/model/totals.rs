//! The figures that events report.

use crate::json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Totals {
    pub(crate) turns: Option<u64>,
    pub(crate) millis: Option<u64>,
    pub(crate) input: Option<u64>,
    pub(crate) output: Option<u64>,
    /// The tokens in and out together, as the closing line shows them.
    pub(crate) tokens: Option<u64>,
    pub(crate) dollars: Option<f64>,
    pub(crate) denials: u64,
    /// They count one step, and the turn's are the sum.
    pub(crate) per_step: bool,
    /// The cost is that of the whole session so far.
    pub(crate) is_cost_running: bool,
}

impl Totals {
    /// The tokens in and out. Their sum is left out if one is missing: a part would mislead.
    #[inline]
    pub(crate) fn of_tokens(counts: [Value<'_>; 2]) -> Self {
        Self::of_counts(counts.map(Value::count))
    }

    #[inline]
    pub(crate) fn of_counts([input, output]: [Option<u64>; 2]) -> Self {
        let tokens = input.zip(output).map(|(input, output)| input.saturating_add(output));
        Self { input, output, tokens, ..Self::default() }
    }

    /// The tokens of a `usage` object with the usual keys.
    #[inline]
    pub(crate) fn of_usage(usage: Value<'_>) -> Self {
        Self::of_tokens(usage.pick(["input_tokens", "output_tokens"]))
    }

    /// Has the closing line show the tokens in and out.
    pub(crate) fn sum_tokens(&mut self) {
        self.tokens = Self::of_counts([self.input, self.output]).tokens;
    }

    /// The same figures, as those of one request to the model.
    pub(crate) fn of_one_step(self) -> Self {
        Self { turns: Some(1), per_step: true, ..self }
    }

    /// What an end event has if the turn's figures are the sum of its steps'.
    pub(crate) fn of_steps(millis: Option<u64>) -> Self {
        Self { millis, per_step: true, ..Self::default() }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        let sum = |a: Option<u64>, b| a.into_iter().chain(b).reduce(u64::saturating_add);
        self.turns = sum(self.turns, other.turns);
        self.millis = sum(self.millis, other.millis);
        self.input = sum(self.input, other.input);
        self.output = sum(self.output, other.output);
        self.tokens = sum(self.tokens, other.tokens);
        self.add_dollars(other.dollars);
    }

    pub(crate) fn add_dollars(&mut self, dollars: Option<f64>) {
        self.dollars = self.dollars.into_iter().chain(dollars).reduce(|a, b| a + b);
    }

    /// The cost, if it is known. CLIs give 0 where they do not know the price.
    pub(crate) fn cost(&self) -> Option<f64> {
        self.dollars.filter(|dollars| dollars.is_finite() && *dollars > 0.0)
    }
}
