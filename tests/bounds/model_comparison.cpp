#include "support/models.hpp"

namespace {

/// z ~ Normal(0, 1) and 3 ~ Normal(z, 1), whose posterior is Normal(1.5, √0.5).
const lb::Joint measured{lb::Normal{0.0, 1.0}, [](double z) {
                             return lb::Normal{z, 1.0}.log_density(3.0);
                         }};
const double measured_evidence = -2.25 - std::log(4 * pi) / 2;

const VectorModel& measured_model() {
    static const VectorModel model = vector_model(1, [](const auto& z) {
        return -z[0] * z[0] / 2 - pow(z[0] - 3, 2) / 2 - std::log(2 * pi);
    });
    return model;
}

/// The Rényi divergence of Normal(loc, scale) from that posterior.
double from_posterior(double loc, double scale, double order) {
    const double blend = order * 0.5 + (1 - order) * scale * scale;
    const double of_scales =
        order == 1 ? scale * scale - 0.5 : std::log(0.5 / blend) / (2 * (order - 1));
    return order * std::pow(loc - 1.5, 2) / (2 * blend) + std::log(std::sqrt(0.5) / scale) +
           of_scales;
}

Near within_error(const lb::Estimate& estimate, double expected) {
    return near(expected, 1e-12, 4 * estimate.standard_error);
}

/// The bound with two particles, by the trapezoid rule.
double two_particle_bound(double loc, double scale) {
    std::vector<std::pair<double, double>> nodes;
    for (double u = -7; u <= 7; u += 0.125) {
        const double density = std::exp(-u * u / 2) / std::sqrt(2 * pi);
        nodes.emplace_back(density / 8, std::exp(measured(loc + scale * u)) * scale / density);
    }
    double sum = 0;
    for (const auto& [mass, weight] : nodes) {
        for (const auto& [other_mass, other_weight] : nodes) {
            sum += mass * other_mass * std::log((weight + other_weight) / 2);
        }
    }
    return sum;
}

}  // namespace

TEST_CASE("The exact ELBO of a univariate proposal", "[bounds]") {
    const lb::Normal q{1.0, 0.9};
    CHECK(lb::exact_elbo(q, measured) ==
          near(measured_evidence - from_posterior(1, 0.9, 1), 1e-11));
    CHECK(lb::exact_elbo(q, measured_model()) ==
          near(measured_evidence - from_posterior(1, 0.9, 1), 1e-11));
    CHECK(lb::exact_elbo(lb::Normal{0.0F, 1.0F}, [](float z) { return -z * z / 2; }) ==
          near(std::log(2 * pi) / 2, 1e-6));
    CHECK(lb::exact_elbo(lb::Cauchy{0.0, 1.0}, measured) == -inf);
    const lb::Joint counted{lb::Gamma{3.0, 2.0},
                            [](double rate) { return lb::Poisson{rate}.log_density(1); }};
    CHECK(lb::exact_elbo(lb::Gamma{4.0, 3.0}, counted) == near(std::log(8.0 / 27), 1e-11));
    CHECK(lb::exact_elbo(lb::Normal{50.0, 1.0}, counted) == -inf);
    CHECK(lb::exact_elbo(lb::Poisson{2.0}, [](std::int64_t k) {
              return -std::lgamma(double(k) + 1);
          }) == near(2 - 2 * std::log(2), 1e-11));
    CHECK_ERROR(domain_error, lb::exact_elbo(q, [](double z) { return std::log(z); }), "exact_elbo",
                "NaN at z = -");
}

TEST_CASE("The exact ELBO of a finite proposal", "[bounds]") {
    const lb::Independent coins{lb::Bernoulli{Eigen::Array3d(0.25, 0, 0.5)}};
    const lb::Multinomial dice{4, Eigen::Vector3d(1, 1, 2)};
    const auto log_joint = [&](const auto& z) {
        const auto& [heads, counts] = z;
        return heads[1] == 1
                   ? -inf
                   : double(heads[0] * heads[2] + counts[0] * counts[2]) + dice.log_density(counts);
    };
    const double entropy = std::log(4) / 4 + 0.75 * std::log(4.0 / 3) + std::log(2);
    CHECK(lb::exact_elbo(lb::Product{coins, dice}, log_joint) ==
          near(entropy + 0.125 + 12 * 0.125));
    const lb::Independent many{lb::Bernoulli{Eigen::ArrayXd::Constant(40, 0.5)}};
    CHECK_ERROR(domain_error, lb::exact_elbo(many, [](const auto&) { return 0.0; }),
                "at most 2^28");
}

TEST_CASE("Lower and upper bounds bracket the evidence", "[bounds][property]") {
    Inputs inputs(32);
    lb::Rng rng(32);
    for (const lb::Sampling sampling :
         {lb::Sampling::independent, lb::Sampling::antithetic, lb::Sampling::quasi_random}) {
        const lb::Normal q{inputs.uniform(0.5, 1), inputs.uniform(1, 1.4)};
        const lb::MonteCarloOptions options{.draws = 4000, .sampling = sampling};
        CAPTURE(q.loc(), q.scale(), sampling);
        for (const double order : {-2.0, 0.5, 1 - 1e-15, 1.0}) {
            const lb::Estimate bound = lb::renyi_bound(q, measured, order, rng, options);
            CHECK(bound.value ==
                  within_error(bound, measured_evidence - from_posterior(q.loc(), q.scale(),
                                                                         order > 0.9 ? 1 : order)));
        }
        const lb::Estimate lower = lb::importance_weighted_elbo(q, measured, 2, rng, options);
        const lb::Estimate upper = lb::chi_square_upper_bound(q, measured, rng, options);
        const lb::Evidence evidence = lb::log_evidence(q, measured_model(), rng, options);
        CHECK(lower.value == within_error(lower, two_particle_bound(q.loc(), q.scale())));
        CHECK(upper.value ==
              within_error(upper, measured_evidence - from_posterior(q.loc(), q.scale(), -1)));
        CHECK(evidence.value == within_error(evidence, measured_evidence));
        CHECK(evidence.standard_error < 0.03);
        CHECK(evidence.pareto_k < 0.5);
        CHECK(lower.value + 4 * lower.standard_error < measured_evidence);
        CHECK(upper.value - 4 * upper.standard_error > measured_evidence);
    }
    const lb::Normal exact{1.5, std::sqrt(0.5)};
    CHECK(lb::importance_weighted_elbo(exact, measured, 5000, rng, {.draws = 2}).value ==
          near(measured_evidence));
    CHECK(lb::log_evidence(exact, measured_model(), rng, {.tolerance = 1e-9}).value ==
          near(measured_evidence));
    CHECK_ERROR(domain_error, lb::importance_weighted_elbo(exact, measured, 0, rng),
                "particles is 0");

    // Draws outside the model's support have no weight, and only a bound of order 1 or more is
    // -inf.
    const auto half = [&](double z) { return z < 1.5 ? -inf : measured(z) - 1e4; };
    const lb::Estimate halved = lb::renyi_bound(exact, half, 0, rng, {.draws = 2000});
    CHECK(halved.value == within_error(halved, measured_evidence - 1e4 - std::log(2)));
    CHECK(lb::renyi_bound(exact, half, 2, rng, {.draws = 2000}).value == -inf);
}

TEST_CASE("Gradients of the importance-weighted bound are unbiased", "[bounds][long]") {
    const Eigen::VectorXd at = Eigen::Vector2d(0.8, 1.1);
    const Eigen::VectorXd expected =
        differences([](const Eigen::VectorXd& x) { return two_particle_bound(x[0], x[1]); }, at);
    lb::Rng rng(33);
    for (const auto estimator :
         {lb::Estimator::automatic, lb::Estimator::reparameterised, lb::Estimator::vargrad}) {
        for (const auto sampling :
             {lb::Sampling::independent, lb::Sampling::antithetic, lb::Sampling::quasi_random}) {
            const auto result = lb::importance_weighted_elbo_gradient(
                lb::Normal{at[0], at[1]}, measured_model(), 2, rng,
                {.draws = 40'000, .estimator = estimator, .sampling = sampling});
            for (Index k = 0; k < 2; ++k) {
                CAPTURE(estimator, sampling, k);
                CHECK(result.gradient[k] ==
                      near(expected[k], 0, 4 * result.gradient_standard_error[k]));
                CHECK(result.gradient_standard_error[k] < 0.05);
            }
        }
    }
    CHECK(lb::importance_weighted_elbo_gradient(lb::Normal{1.5, std::sqrt(0.5)}, measured_model(),
                                                8, rng, {.draws = 5})
              .gradient.norm() < 1e-14);

    // A baseline that held a draw's own mirror image would be biased by a sixth here.
    double sum = 0;
    for (int call = 0; call < 20'000; ++call) {
        sum += lb::elbo_gradient(lb::Normal{0.5, std::sqrt(0.5)}, measured_model(), rng,
                                 {.draws = 6,
                                  .estimator = lb::Estimator::vargrad,
                                  .sampling = lb::Sampling::antithetic})
                   .gradient[0];
    }
    CHECK(sum / 20'000 == near(2, 0.03));
}

TEST_CASE("The two terms of the ELBO", "[bounds]") {
    lb::Rng rng(34);
    const lb::Normal q{1.0, 0.5};
    const double kl = std::log(2) + 0.125;
    const double likelihood = -2.125 - std::log(2 * pi) / 2;
    const lb::ElboTerms terms = lb::elbo_terms(q, measured, rng, {.draws = 2000});
    CHECK(terms.kl.value == near(kl));
    CHECK(terms.kl.standard_error == 0);
    CHECK(terms.expected_log_likelihood.value ==
          within_error(terms.expected_log_likelihood, likelihood));
    CHECK(terms.elbo(4).value == within_error(terms.elbo(4), likelihood - 4 * kl));

    const lb::Joint written{[](double z) { return measured.prior.log_density(z); },
                            measured.log_likelihood};
    const lb::ElboTerms sampled = lb::elbo_terms(q, written, rng, {.draws = 2000});
    CHECK(sampled.kl.draws == 2000);
    CHECK(sampled.kl.value == within_error(sampled.kl, kl));
}

TEST_CASE("Pareto smoothing agrees with ArviZ", "[bounds]") {
    // From psislw in ArviZ 0.23.4: k, and the largest and the first log weight.
    const std::array<std::array<double, 5>, 3> cases{
        {{100, 0.3, 0.47642778888295656, -2.823124313672965, -4.217525712332137},
         {1000, 0.8, 0.9366177197035918, -2.316407056352796, -7.370926140474758},
         {4000, 1.5, 1.5973736026966796, -0.778574585087806, -12.363834987731172}}};
    for (const auto& [count, power, k, largest, first] : cases) {
        std::vector<double> logs;
        for (double i = 1; i <= count; ++i) {
            logs.push_back(-power * std::log(std::fmod(i * std::numbers::phi, 1)) + std::sin(i));
        }
        const lb::SmoothedWeights smoothed = lb::pareto_smooth(logs);
        CHECK(smoothed.pareto_k == near(k, 1e-9));
        CHECK(smoothed.log_weights.maxCoeff() == near(largest, 1e-9));
        CHECK(smoothed.log_weights[0] == near(first, 1e-9));
        CHECK(smoothed.weights.sum() == near(1));
    }
    CHECK(lb::pareto_smooth(std::vector{0.0, -2000.0}).log_weights[1] == near(-2000));
    CHECK_ERROR(domain_error, lb::pareto_smooth(std::vector{0.0, not_a_number}),
                "log_weights[1] is NaN");
}
