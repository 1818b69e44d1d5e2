// Antithetic and quasi-random draws.
#include "support/user_types.hpp"

namespace {

constexpr std::array designed{lb::Sampling::antithetic, lb::Sampling::quasi_random};

/// Both designs must be right, and beat independent draws on a function that is nearly linear.
void check_designs(const char* what, double expected,
                   const std::function<lb::Estimate(const lb::MonteCarloOptions&)>& estimate) {
    const lb::Estimate plain = estimate({.draws = 2048});
    for (const lb::Sampling sampling : designed) {
        const lb::Estimate e = estimate({.draws = 2047, .sampling = sampling});
        CAPTURE(what, sampling, plain, e);
        CHECK(e.draws == 2047);
        CHECK(e.value == near(expected, 0, 4 * e.standard_error));
        CHECK(e.standard_error < 0.7 * plain.standard_error);
    }
}

/// The mean of the sum of a draw's elements.
template <class Q>
void check_mean(const char* what, const Q& q, double expected) {
    const auto log_joint = [&](const auto& z) {
        if constexpr (lb::Number<std::remove_cvref_t<decltype(z)>>) {
            return q.log_density(z) + double(z);
        } else {
            return q.log_density(z) + z.sum();
        }
    };
    lb::Rng rng(35);
    check_designs(what, expected, [&](const lb::MonteCarloOptions& options) {
        return lb::elbo(q, log_joint, rng, options);
    });
}

}  // namespace

TEST_CASE("Sobol points fill every stratum of every axis", "[sampling]") {
    const lb::detail::Design design{lb::Sampling::quasi_random, 7};
    std::array<int, 256> cells{};
    for (const std::uint64_t axis : {0, 1, 2, 17, 31, 32, 1000}) {
        std::array<int, 256> strata{};
        for (std::int64_t point = 0; point < 256; ++point) {
            ++strata[design.word(64 * point + 5, axis) >> 56];
            cells[design.word(64 * point, 0) >> 60 << 4 | design.word(64 * point, 1) >> 60] +=
                axis == 0 ? 1 : 0;
        }
        CHECK(std::ranges::count(strata, 1) == 256);
    }
    CHECK(std::ranges::count(cells, 1) == 256);
}

TEST_CASE("Any proposal follows a design", "[sampling]") {
    const Eigen::VectorXd mean = Eigen::VectorXd::LinSpaced(40, 0, 1);
    const Eigen::VectorXd three = mean.tail(3);
    check_mean("mean-field", lb::Independent{lb::Normal{mean, 2.0}}, 20);
    check_mean("full", lb::MultivariateNormal{three, Inputs(1).covariance(3)}, three.sum());
    check_mean("low-rank", lb::LowRankNormal{three, Inputs(1).matrix(3, 2), three}, three.sum());
    check_mean("rejection", lb::Gamma{9.0, 3.0}, 3);
    check_mean("float", lb::Uniform{1.0F, 3.0F}, 2);
}

TEST_CASE("Designs give honest standard errors", "[sampling][long]") {
    const lb::Normal p{0.0, 1.0};
    const lb::Normal q{1.0, 2.0};
    const double kl = std::log(2) - 0.25;
    for (const lb::Sampling sampling : designed) {
        for (const lb::MonteCarloOptions& options :
             {lb::MonteCarloOptions{.draws = 1000, .sampling = sampling},
              {.sampling = sampling},
              {.tolerance = 0.004, .sampling = sampling}}) {
            int covered = 0;
            for (int seed = 0; seed < 1000; ++seed) {
                lb::Rng rng(seed);
                const lb::Estimate e = lb::estimate_kl(p, q, rng, options);
                covered += std::abs(e.value - kl) < 1.96 * e.standard_error ? 1 : 0;
            }
            CAPTURE(sampling);
            CHECK(covered == near(950, 0, 20));
        }
        lb::Rng one(1);
        lb::Rng other(1);
        CHECK(lb::estimate_kl(p, q, one, {.sampling = sampling}).value ==
              lb::estimate_kl(p, q, other, {.threads = 3, .sampling = sampling}).value);
    }
}
