#include "support/user_types.hpp"

namespace {

/// The same density, with nothing that would select a closed form.
user::Normal opaque(const lb::Normal<>& d) { return {d.loc(), d.scale()}; }

long double gamma_renyi(long double a, long double b, long double c, long double d,
                        long double order) {
    const long double shape = order * a + (1 - order) * c;
    const long double rate = order * b + (1 - order) * d;
    const auto log_normaliser = [](long double s, long double r) {
        return std::lgamma(s) - s * std::log(r);
    };
    return order > 1 && (shape <= 0 || rate <= 0)
               ? inf
               : (log_normaliser(shape, rate) - order * log_normaliser(a, b) -
                  (1 - order) * log_normaliser(c, d)) /
                     (order - 1);
}

}  // namespace

TEST_CASE("Closed forms for normals agree with quadrature", "[measures][property]") {
    Inputs inputs(23);
    for (int trial = 0; trial < 8; ++trial) {
        const lb::Normal p{inputs.uniform(-2, 2), inputs.log_uniform(0.2, 5)};
        const lb::Normal q{inputs.uniform(-2, 2),
                           trial == 0 ? p.scale() : inputs.log_uniform(0.2, 5)};
        CAPTURE(p.loc(), p.scale(), q.loc(), q.scale());
        CHECK(lb::total_variation_distance(p, q) ==
              near(lb::total_variation_distance(opaque(p), opaque(q)), 1e-10));
        CHECK(lb::hellinger_distance(p, q) ==
              near(lb::hellinger_distance(opaque(p), opaque(q)), 1e-10));
        for (const double order : {0.0, 0.2, 0.999, 3.0}) {
            CAPTURE(order);
            CHECK(lb::renyi_divergence(p, q, order) ==
                  near(lb::renyi_divergence(opaque(p), opaque(q), order), 1e-10, 1e-13));
        }
    }
    const lb::Normal standard{0.0, 1.0};
    CHECK(lb::total_variation_distance(standard, lb::Normal{1.0, 1.0}) ==
          near(std::erf(std::sqrt(0.125))));
    CHECK(lb::renyi_divergence(standard, lb::Normal{Eigen::Array2d(3, 5), 1.0}, 2)[1] == near(25));
    CHECK(lb::jeffreys_divergence(standard, lb::Normal{0.0, 2.0}) == near(1.125));
    CHECK(lb::cross_entropy(standard, lb::Normal{1.0, 1.0}) == near(std::log(2 * pi) / 2 + 1));
    CHECK(lb::entropy(user::Laplace{1, 2}) == near(1 + std::log(4), 1e-10));

    // The Fisher information of a scale is 2.
    const double e = 0x1p-40;
    const lb::Normal close{0.0, 1 + e};
    CHECK(lb::renyi_divergence(standard, close, 3) == near(3 * e * e, 1e-9));
    CHECK(lb::hellinger_distance(close, standard) == near(e / 2, 1e-9));
    CHECK(lb::total_variation_distance(standard, close) ==
          near(e * std::sqrt(2 / pi / std::numbers::e), 1e-9));
    CHECK(lb::js_divergence(standard, close) == near(e * e / 4, 1e-9));
    CHECK(lb::js_divergence(close, close) == 0);
    CHECK(lb::js_divergence(standard, lb::Normal{1e6, 1e-3}) == near(std::log(2), 1e-10));
}

TEST_CASE("Measures between other univariate pairs", "[measures][property][long]") {
    Inputs inputs(24);
    for (int trial = 0; trial < 8; ++trial) {
        const Eigen::VectorXd t = inputs.vector(4, -1, 3).array().exp();
        for (const double order : {0.25, 1.1, 4.0}) {
            CAPTURE(t.transpose(), order);
            CHECK(lb::renyi_divergence(lb::Gamma{t[0], t[1]}, lb::Gamma{t[2], t[3]}, order) ==
                  near(gamma_renyi(t[0], t[1], t[2], t[3], order), 1e-10));
            const double tilted = std::pow(t[0], order) * std::pow(t[1], 1 - order);
            CHECK(lb::renyi_divergence(lb::Poisson{t[0]}, lb::Poisson{t[1]}, order) ==
                  near((tilted - order * t[0] - (1 - order) * t[1]) / (order - 1), 1e-10));
        }
    }
    const auto exponential = [](double rate) { return lb::Gamma{1.0, rate}; };
    CHECK(lb::renyi_divergence(exponential(1), exponential(2), 2) == inf);
    CHECK(lb::total_variation_distance(exponential(1), exponential(2)) == near(0.25, 1e-10));
    CHECK(lb::renyi_divergence(lb::Poisson{15.0}, lb::Poisson{0.5}, 40) ==
          near(15 * std::pow(30, 39) / 39, 1e-10));
    const double e = 0x1p-40;
    CHECK(lb::total_variation_distance(exponential(1), exponential(1 + e)) ==
          near(e / std::numbers::e, 1e-9));
    CHECK(lb::renyi_divergence(exponential(1), exponential(1 + e), 2) == near(e * e, 1e-9));
    CHECK(lb::hellinger_distance(lb::Poisson{1.0}, lb::Poisson{1 + e}) ==
          near(e / std::sqrt(8), 1e-9));

    const lb::Uniform box{0.0, 2.0};
    CHECK(lb::js_divergence(box, lb::Uniform{1.0, 3.0}) == near(std::log(2) / 2, 1e-10));
    CHECK(lb::renyi_divergence(box, lb::Uniform{1.0, 3.0}, 0.5) == near(2 * std::log(2), 1e-10));
    CHECK(lb::renyi_divergence(box, lb::Uniform{1.0, 3.0}, 1.5) == inf);
    CHECK(lb::renyi_divergence(box, lb::Uniform{5.0, 6.0}, 0.5) == inf);
    CHECK(lb::total_variation_distance(box, lb::Uniform{5.0, 6.0}) == near(1, 1e-10));
    CHECK_ERROR(domain_error, lb::renyi_divergence(box, box, inf), "finite order");
}

TEST_CASE("Renyi divergence between Gaussian vectors", "[measures][property]") {
    Inputs inputs(25);
    for (const double order : {0.3, 0.5, 1.2}) {
        const Eigen::MatrixXd p = inputs.covariance(4);
        const Eigen::MatrixXd q = inputs.covariance(4);
        const Eigen::VectorXd shift = inputs.vector(4);
        const Eigen::MatrixXd blend = order * q + (1 - order) * p;
        const auto log_det = [](const Eigen::MatrixXd& m) {
            return m.ldlt().vectorD().array().log().sum();
        };
        const double expected =
            order / 2 * shift.dot(blend.ldlt().solve(shift)) -
            (log_det(blend) - (1 - order) * log_det(p) - order * log_det(q)) / (2 * (order - 1));
        const Eigen::VectorXd zero = 0 * shift;
        const lb::MultivariateNormal a{shift, p};
        CHECK(lb::renyi_divergence(a, lb::MultivariateNormal{zero, q}, order) ==
              near(expected, 1e-11));
        CHECK(lb::hellinger_distance(a, a) == 0);
        CHECK(lb::renyi_divergence(a, lb::MultivariateNormal{shift, Eigen::MatrixXd(p / 8)}, 2) ==
              inf);
    }
    const Eigen::VectorXd ones = Eigen::VectorXd::Ones(4);
    const lb::Independent diagonal{lb::Normal{ones, 1.0}};
    for (const double e : {0x1p-30, 0x1p-45}) {
        const lb::MultivariateNormal wider{ones, Eigen::MatrixXd(((1 + e) * ones).asDiagonal())};
        CHECK(lb::renyi_divergence(diagonal, wider, 2) == near(2 * e * e, 1e-8));
    }
    CHECK(lb::hellinger_distance(diagonal,
                                 lb::Independent{lb::Normal{Eigen::VectorXd(2 * ones), 1.0}}) ==
          near(std::sqrt(1 - std::exp(-0.5))));
}
