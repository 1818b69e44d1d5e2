#include "support/user_types.hpp"

namespace {

// z ~ Normal(0, 1) and y ~ Normal(z, 1) with y = 3: the posterior is Normal(1.5, √0.5).
const lb::Joint joint{lb::Normal{0.0, 1.0}, [](double z) {
                          return lb::Normal{z, 1.0}.log_density(3.0);
                      }};
const double log_evidence = -2.25 - std::log(4 * pi) / 2;
const lb::Normal exact_posterior{1.5, std::sqrt(0.5)};

void check_covers(const lb::Estimate& estimate, double exact) {
    CHECK(estimate.standard_error < 0.05);
    CHECK(estimate.value == near(exact, 0, 5 * estimate.standard_error));
}

struct MersenneOnly {
    static double sample(std::mt19937_64& engine) { return user::Normal{1, 1}.sample(engine); }
    static double log_density(double z) { return user::Normal{1, 1}.log_density(z); }
};

}  // namespace

TEST_CASE("The bound is tight at the posterior, with no variance", "[elbo]") {
    lb::Rng rng(1);
    const lb::Estimate bound = lb::elbo(exact_posterior, joint, rng);
    CHECK(bound.value == near(log_evidence));
    CHECK(bound.standard_error < 1e-15);
    CHECK(bound.draws == 10'000);
}

TEST_CASE("Any proposal gives the evidence less its divergence", "[elbo]") {
    lb::Rng rng(2);
    std::mt19937_64 engine(2);
    const double gap = std::log(std::sqrt(0.5)) + 1.25 - 0.5;
    check_covers(lb::elbo(lb::Normal{1, 1}, joint, rng), log_evidence - gap);
    check_covers(lb::elbo(lb::Normal{1.0F, 1.0F}, joint, engine), log_evidence - gap);
    check_covers(lb::elbo(user::Normal{1, 1}, joint, rng), log_evidence - gap);
    check_covers(lb::elbo(MersenneOnly{}, joint, engine), log_evidence - gap);

    const std::vector<double> table{-1, -2, -4};
    check_covers(
        lb::elbo(
            lb::Categorical{std::vector{2, 1, 1}}, [&](std::size_t k) { return table.at(k); }, rng),
        -2 + 1.5 * std::log(2.0));

    const Eigen::VectorXd loc = Eigen::Vector3d(1, 0, -1);
    const auto standard = [](const Eigen::VectorXd& z) {
        return -z.squaredNorm() / 2 - 1.5 * std::log(2 * pi);
    };
    check_covers(lb::elbo(lb::Independent{lb::Normal{loc, 1.0}}, standard, rng), -1);
    check_covers(lb::elbo(lb::MultivariateNormal{loc, Eigen::Matrix3d::Identity()}, standard, rng),
                 -1);
}

TEST_CASE("Standard errors are honest", "[elbo][property]") {
    // With q = Normal(0, 1) and this log joint, each term is z plus a constant.
    const auto tilted = [](double z) { return z - z * z / 2 - std::log(2 * pi) / 2 + 1e9; };
    lb::Rng rng(3);
    int covered = 0;
    for (int trial = 0; trial < 400; ++trial) {
        const lb::Estimate bound =
            lb::elbo(lb::Normal{0, 1}, tilted, rng, {.draws = std::size_t{700}});
        CHECK(bound.standard_error == near(1 / std::sqrt(700), 0.15));
        covered += int(std::abs(bound.value - 1e9) < 1.96 * bound.standard_error);
    }
    CHECK(covered == near(380, 0, 18));
}

TEST_CASE("A tolerance draws until it is met, or says that it was missed", "[elbo]") {
    lb::Rng rng(4);
    const lb::Estimate met = lb::elbo(lb::Normal{1, 1}, joint, rng, {.tolerance = 4e-3});
    CHECK(met.standard_error == near(3.8e-3, 0, 2e-4));
    CHECK_FALSE(met.missed_tolerance);
    std::int64_t calls = 0;
    const lb::Estimate missed =
        lb::elbo(lb::Normal{1, 1}, [&calls](double z) mutable { return ++calls, joint(z); }, rng,
                 {.draws = 5001, .tolerance = 1e-9});
    CHECK(missed.missed_tolerance);
    CHECK(missed.draws == 5001);
    CHECK(calls == 5001);
}

TEST_CASE("No draw is dropped", "[elbo][pitfalls]") {
    lb::Rng rng(5);
    const lb::Normal q{0.5, 1.0};
    CHECK(lb::elbo(q,
                   [](double z) {
                       return lb::Gamma{3, 2}.log_density(z);
                   },
                   rng, {.draws = 200})
              .value == -inf);
    CHECK(lb::elbo(q, lb::Joint{lb::Gamma{3, 2}, [](double z) { return std::log(z); }}, rng,
                   {.tolerance = 1e-3})
              .value == -inf);
    CHECK_ERROR(domain_error,
                lb::elbo(
                    q, [](double z) { return std::log(z); }, rng),
                "elbo: the log joint is NaN at the draw -");
    CHECK_ERROR(domain_error, lb::elbo(q, joint, rng, {.draws = 0}), "draws is 0");
    CHECK_ERROR(domain_error, lb::elbo(q, joint, rng, {.tolerance = -1}), "tolerance is -1");
    CHECK(lb::elbo(q, joint, rng, {.draws = 1}).standard_error == inf);
}

TEST_CASE("A seed gives one result on any number of threads", "[elbo]") {
    const auto run = [](int threads, const auto& model) {
        lb::Rng rng(6);
        return lb::elbo(lb::Normal{1, 1}, model, rng, {.tolerance = 5e-3, .threads = threads})
            .value;
    };
    CHECK(run(1, joint) == run(3, joint));
    CHECK_ERROR(range_error,
                run(3, [](double z) { return z < 3 ? z : throw std::range_error("mine"); }),
                "mine");
}

TEST_CASE("estimate_kl covers the exact value", "[elbo]") {
    lb::Rng rng(7);
    const double exact = std::log(2.0) + 2.0 / 8 - 0.5;
    check_covers(lb::estimate_kl(lb::Normal{0, 1}, lb::Normal{1, 2}, rng), exact);
    check_covers(lb::estimate_kl(user::Normal{0, 1}, user::Normal{1, 2}, rng), exact);
    const Eigen::Vector2d zero(0, 0);
    check_covers(
        lb::estimate_kl(
            lb::Independent{lb::Normal{zero, 1}},
            lb::MultivariateNormal{Eigen::Vector2d(1, 1), 4 * Eigen::Matrix2d::Identity()}, rng),
        2 * exact);
    CHECK(lb::estimate_kl(lb::Normal{0, 1}, lb::Gamma{1, 1}, rng).value == inf);
}

TEST_CASE("An estimate prints the digits that its error allows", "[elbo]") {
    const auto text = [](const lb::Estimate& estimate) { return lb::detail::message(estimate); };
    CHECK(text({-3.21683, 0.00412, 1}) == "-3.217 ± 0.004");
    CHECK(text({12.3456, 0.0123, 1, true}) == "12.346 ± 0.012 (tolerance missed)");
    CHECK(text({1234.5, 30, 1}) == "1234 ± 30");
    CHECK(text({-2.5, 3e-17, 1}) == "-2.5 ± 3e-17");
    CHECK(text({-inf, 0, 1}) == "-inf ± 0");
}
