// Posteriors for which one Gaussian is not enough.
#include "support/models.hpp"

TEST_CASE("Weights correct a spread that follows a scale", "[fit][long]") {
    // v ~ Normal(0, 0.4), and 30 parameters ~ Normal(v², exp(v / 4)).
    const auto model = vector_model(31, [](const auto& u) {
        return -u[0] * u[0] / 0.32 - 7.5 * u[0] -
               (u.tail(30).array() - u[0] * u[0]).square().sum() * exp(-u[0] / 2) / 2;
    });
    Eigen::ArrayXd mean = Eigen::ArrayXd::Constant(31, 0.16);
    Eigen::ArrayXd sd = Eigen::ArrayXd::Constant(31, std::sqrt(std::exp(0.02) + 2 * 0.16 * 0.16));
    mean[0] = 0;
    sd[0] = 0.4;
    for (int seed = 0; seed < 3; ++seed) {
        lb::Rng rng(seed);
        const auto posterior = lb::fit(model, rng);
        CHECK(((posterior.mean().array() - mean) / sd).abs().maxCoeff() < 0.1);
        CHECK((posterior.sd().array() / sd).log().abs().maxCoeff() < 0.1);
    }
}

TEST_CASE("A mixture finds each mode and its weight", "[fit][long]") {
    for (const double gap : {3.0, 12.0, 60.0}) {
        // 0.3 of a standard normal at the origin, and 0.7 of a narrower one at (gap, gap).
        const auto model = vector_model(2, [gap](const auto& u) {
            return lb::log_mix(0.3, -u.squaredNorm() / 2,
                               std::log(4) - 2 * (u.array() - gap).square().sum()) -
                   std::log(2 * pi);
        });
        for (int seed = 0; seed < 3; ++seed) {
            CAPTURE(gap, seed);
            lb::Rng rng(seed);
            const auto posterior = lb::fit_mixture(model, rng);
            const double sd = std::sqrt(0.3 + 0.7 / 4 + 0.21 * gap * gap);
            REQUIRE(posterior.approximation().components().size() == 2);
            CHECK(posterior.reliable());
            CHECK(posterior.approximation().weights()[0] == near(0.7, 0.03));
            CHECK(posterior.elbo().value == near(0, 0, 0.01));
            CHECK(posterior.mean()[1] == near(0.7 * gap, 0, 0.1 * sd));
            CHECK(posterior.sd()[1] == near(sd, 0.1));
        }
    }
}

TEST_CASE("A mixture for one mode is one Gaussian", "[fit]") {
    const auto model = vector_model(2, [](const auto& u) {
        return -u[0] * u[0] / 2 - 5e5 * pow(u[1] - u[0], 2) + std::log(1e3);
    });
    lb::Rng rng(36);
    const auto posterior = lb::fit_mixture(model, rng, {.searches = 8});
    CHECK(posterior.approximation().components().size() == 1);
    CHECK(posterior.elbo().value == near(std::log(2 * pi), 1e-3));
    CHECK(lb::fit_mixture(model, rng, {.callback = [](const lb::Progress&) { return false; }})
              .stop() == lb::Stop::cancelled);
    CHECK_ERROR(domain_error, lb::fit_mixture(model, rng, {.components = 0}), "components is 0");
}

TEST_CASE("Linear response gives a Gaussian's covariance back", "[fit]") {
    const Eigen::MatrixXd covariance{{1e-4, 0.99, 0}, {0.99, 1e4, 5}, {0, 5, 1}};
    const Eigen::MatrixXd precision = covariance.llt().solve(Eigen::MatrixXd::Identity(3, 3));
    const auto model =
        vector_model(3, [&](const auto& u) { return -u.dot(precision * u) / 2 + u[2]; });
    lb::Rng rng(37);
    const auto posterior = lb::fit(model, rng, {.family = lb::Gaussian::mean_field});
    CHECK(posterior.approximation().variance()[0] < 0.03 * covariance(0, 0));
    const Eigen::MatrixXd all = lb::linear_response_covariance(model, posterior, rng);
    for (Index i = 0; i < 9; ++i) {
        CHECK(all(i) == near(covariance(i), 1e-5, 1e-7));
    }
    CHECK(lb::linear_response_covariance(model, posterior, rng, {"u[1]"})(0) == near(1e4, 1e-5));
    CHECK_ERROR(invalid_argument, lb::linear_response_covariance(model, lb::fit(model, rng), rng),
                "full rank");
}
