// Discrete KL, continuous KL, the ELBO and a fit, on Weldon's dice: 26,306 throws of twelve dice,
// with a count of the fives and sixes in each throw. The table is from K. Pearson (1900), "On the
// criterion that a given system of deviations ...", Philosophical Magazine 50, 157-175.
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

namespace {

constexpr int dice = 12;
constexpr std::array throws{185, 1149, 3265, 5475, 6114, 5194, 3067, 1331, 403, 105, 14, 4, 0};

/// The chances of 0 to 12 successes, up to a factor.
Eigen::ArrayXd binomial_weights(double chance) {
    Eigen::ArrayXd weights = Eigen::ArrayXd::Ones(dice + 1);
    for (int k = 1; k <= dice; ++k) {
        weights[k] = weights[k - 1] * (dice + 1 - k) / k * chance / (1 - chance);
    }
    return weights;
}

}  // namespace

int main() {
    lb::Rng rng{42};
    double hits = 0;
    double misses = 0;
    for (int k = 0; k <= dice; ++k) {
        hits += k * throws[k];
        misses += (dice - k) * throws[k];
    }
    const double share = hits / (hits + misses);

    std::cout << "Weldon's dice showed a five or a six " << hits << " times in " << hits + misses
              << ": a share of " << share << ", not 1/3.\n";

    std::cout << "\n1. Discrete KL, from the table of counts\n"
              << "   to fair dice    " << lb::kl_divergence(throws, binomial_weights(1.0 / 3))
              << '\n'
              << "   to biased dice  " << lb::kl_divergence(throws, binomial_weights(share))
              << '\n';

    const lb::Bernoulli die{share};
    const lb::Bernoulli guess{0.5};
    std::cout
        << "\n2. One die as a coin: the log-likelihood ratio per toss against a guess of 1/2\n";
    for (const int tosses : {100, 10'000, 1'000'000}) {
        std::cout << "   " << lb::estimate_kl(die, guess, rng, {.draws = tosses}) << " after "
                  << tosses << " tosses\n";
    }
    std::cout << "   KL(die || guess) " << lb::kl_divergence(die, guess)
              << ", but KL(guess || die) " << lb::kl_divergence(guess, die) << '\n';

    const lb::Beta prior{1.0, 1.0};
    const lb::Beta posterior{1 + hits, 1 + misses};
    const lb::Normal bell{posterior.mean(), std::sqrt(posterior.variance())};
    std::cout << "\n3. Continuous KL, from the posterior of the share\n"
              << "   to the prior          " << lb::kl_divergence(posterior, prior)
              << " nats learnt\n"
              << "   to a matching normal  " << lb::kl_divergence(posterior, bell) << '\n';

    const lb::Joint joint{prior,
                          [&](double p) { return hits * std::log(p) + misses * std::log1p(-p); }};
    const double log_evidence =
        std::lgamma(1 + hits) + std::lgamma(1 + misses) - std::lgamma(2 + hits + misses);
    std::cout << std::fixed;
    std::cout.precision(3);
    std::cout << "\n4. ELBO + KL(q || posterior) = log evidence = " << log_evidence << '\n';
    const auto show = [&](const char* name, const lb::Beta<>& q) {
        const lb::Estimate bound = lb::elbo(q, joint, rng, {.draws = 1'000'000});
        const double gap = lb::kl_divergence(q, posterior);
        std::cout << "   " << name << bound.value << " + " << gap << " = " << bound.value + gap
                  << " ± " << bound.standard_error << '\n';
    };
    show("q centred on 1/3:  ", {1e5, 2e5});
    show("q too wide:        ", {hits / 10, misses / 10});
    show("q the posterior:   ", posterior);

    const lb::Model model{lb::parameters(lb::unit("share")),
                          [&](const auto& p) { return hits * log(p) + misses * log1p(-p); }};
    std::cout.precision(6);
    std::cout << "\n5. A fit maximises the ELBO. The exact posterior has mean " << posterior.mean()
              << " and sd " << bell.scale() << ".\n\n"
              << lb::fit(model, rng).summary();
}
