//! The one simulator. The forecast, the curve and the replay differ only in where their requests come from.

use rewarm_session::Tokens;

use crate::{CostModel, Offer, Usd};

#[derive(Clone, Copy, Debug, Default)]
pub struct Simulation {
    /// What the latest request sent.
    pub context: Tokens,
    pub cost: Usd,
    pub resets: usize,
}

impl Simulation {
    /// Takes `offer`, and then pays for a request that would otherwise have sent `context` and found `cached`.
    /// `output` is what it writes at a given context.
    pub fn send(
        &mut self,
        model: &CostModel,
        offer: Offer,
        mut context: Tokens,
        mut cached: Tokens,
        output: impl Fn(Tokens) -> Tokens,
    ) {
        if offer.is_reset() {
            let upfront = model.upfront(offer, self.context, cached.min(self.context));
            // The request's prefix is paid for here, so sending it must not be paid for again below.
            self.cost += upfront.total() - model.request(upfront.context, upfront.context, Tokens::ZERO);
            self.resets += 1;
            (context, cached) = (upfront.context + (context - self.context), upfront.context);
        }
        self.cost += model.request(context, cached, output(context));
        self.context = context;
    }

    /// One request of the usual growth and output for each chance of a miss. The harness compacts above `threshold`.
    pub fn work(&mut self, model: &CostModel, threshold: Option<Tokens>, miss_chances: impl Iterator<Item = f64>) {
        let summary = Offer::model_summary(&model.compactor);
        for mut miss_chance in miss_chances {
            if model.compacts_when_idle(self.context) {
                // A long pause ends in a summary of the warm context and a rebuild, instead of in a miss.
                let [warm, cold] = [self.context, Tokens::ZERO].map(|it| model.upfront(summary, self.context, it));
                self.cost += (warm.summary_call + cold.next_input + cold.rereading) * miss_chance;
                self.context = self.context - (self.context - cold.context).times(miss_chance);
                miss_chance = 0.0;
            }
            let cached = self.context.times(1.0 - miss_chance);
            self.context += model.params.growth;
            let offer = if threshold.is_some_and(|most| self.context > most) { summary } else { Offer::CONTINUE };
            self.send(model, offer, self.context, cached, |context| model.output(context));
        }
    }
}
