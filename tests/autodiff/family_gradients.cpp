// Every family's log-density on the tape, against plain doubles and finite differences.
#include "support/models.hpp"

namespace {

/// All of the parameters, and the point, are differentiated.
template <template <class...> class Family, class... Centre>
void check_continuous(const char* name, std::initializer_list<double> x, Centre... centre) {
    for (const double point : x) {
        check_body(name, {point, double(centre)...}, []<class T>(const Eigen::VectorX<T>& u) {
            const auto make = [&]<std::size_t... I>(std::index_sequence<I...>) {
                return Family<lb::scalar_t<decltype(u[I])>...>{u[I + 1]...};
            };
            return make(std::index_sequence_for<Centre...>()).log_density(u[0]);
        });
    }
}

}  // namespace

TEST_CASE("Continuous families differentiate in every parameter", "[autodiff]") {
    check_continuous<lb::Normal>("Normal", {0.5, -30}, 0.5, 2);
    check_continuous<lb::Laplace>("Laplace", {0.5}, 0.5, 2);
    check_continuous<lb::Logistic>("Logistic", {0.5, 2000}, 0.5, 2);
    check_continuous<lb::Cauchy>("Cauchy", {0.5, 100}, 0.5, 2);
    check_continuous<lb::StudentT>("StudentT", {0.5, 9}, 3, 0.5, 2);
    check_continuous<lb::StudentT>("StudentT", {1}, 16, 0.5, 2);
    check_continuous<lb::Gumbel>("Gumbel", {1}, 0.5, 2);
    check_continuous<lb::LogNormal>("LogNormal", {1}, 0.5, 2);
    check_continuous<lb::HalfNormal>("HalfNormal", {1}, 2);
    check_continuous<lb::HalfCauchy>("HalfCauchy", {1}, 2);
    check_continuous<lb::Exponential>("Exponential", {1}, 2);
    check_continuous<lb::Gamma>("Gamma", {0.5, 4}, 1, 2);
    check_continuous<lb::Gamma>("Gamma", {100, 128}, 256, 2);
    check_continuous<lb::InverseGamma>("InverseGamma", {0.5}, 8, 2);
    check_continuous<lb::InverseGamma>("InverseGamma", {0.5}, 300, 150);
    check_continuous<lb::ChiSquared>("ChiSquared", {1}, 3);
    check_continuous<lb::Weibull>("Weibull", {2}, 1, 2);
    check_continuous<lb::Pareto>("Pareto", {3}, 1, 2);
    check_continuous<lb::Uniform>("Uniform", {1}, 0, 2);
    check_continuous<lb::Beta>("Beta", {0.5}, 1, 3);
    check_continuous<lb::Beta>("Beta", {0.5}, 256, 300);
    check_continuous<lb::TruncatedNormal>("TruncatedNormal", {1}, 0, 2, 0, 2);
    check_continuous<lb::TruncatedNormal>("TruncatedNormal", {1}, -20, 2, 0, 2);
    check_continuous<lb::TruncatedNormal>("TruncatedNormal", {1}, 1, 20, 0, 2);
    check_continuous<lb::VonMises>("VonMises", {0.5, 3}, 0.5, 2);
    check_continuous<lb::VonMises>("VonMises", {0.5}, 0.5, 20);
}

TEST_CASE("Discrete families differentiate, at the ends of their supports too", "[autodiff]") {
    const Eigen::ArrayXi counts{{0, 3, 7}};
    for (const double eta : {0.0, -30.0, -800.0}) {
        check_body("logits", {eta, 2}, [&](const auto& u) {
            return lb::log_likelihood(lb::Bernoulli{lb::logits(u[0])}, counts.min(1)) +
                   lb::log_likelihood(lb::Binomial{7, lb::logits(u[0])}, counts) +
                   lb::log_likelihood(lb::Geometric{lb::logits(u[0])}, counts) +
                   lb::log_likelihood(lb::NegativeBinomial{u[1], lb::logits(u[0])}, counts) +
                   lb::log_likelihood(lb::Poisson{lb::log_rate(u[0])}, counts);
        });
    }
    check_body("plain", {0.5, 3}, [&](const auto& u) {
        return lb::log_likelihood(lb::Bernoulli{u[0]}, counts.min(1)) +
               lb::log_likelihood(lb::Binomial{7, u[0]}, counts) +
               lb::log_likelihood(lb::Geometric{u[0]}, counts) +
               lb::log_likelihood(lb::NegativeBinomial{u[1], u[0]}, counts) +
               lb::log_likelihood(lb::Poisson{u[1]}, counts) +
               lb::log_likelihood(lb::BetaBinomial{7, u[0], u[1]}, counts);
    });
    check_body("weights", {1, 1, 1}, [&](const auto& u) {
        return lb::log_likelihood(lb::Categorical{u}, counts.min(2)) +
               lb::Categorical{lb::logits(u)}.log_density(1) +
               lb::Multinomial{10, u}.log_density(counts);
    });
}

TEST_CASE("Array parameters, tags, tails and infinite bounds differentiate", "[autodiff]") {
    const Eigen::ArrayXd y = Inputs(1).vector(150, 0.1, 2);
    check_body("arrays", {0.5, 1}, [&](const auto& u) {
        const lb::Normal each{u[0] * y, lb::log_scale(u[1] + y)};
        return lb::log_likelihood(each, y) + (each.log_density(u[0]) * y).sum();
    });
    check_body("censoring", {1, 1}, [&](const auto& u) {
        return lb::Normal{u[0], u[1]}.log_cdf(1.0) + lb::Weibull{u[0], u[1]}.log_survival(y).sum() +
               lb::TruncatedNormal{u[0], u[1], 0.0, double(inf)}.log_density(2.0);
    });
    check_body("composite", {0.5, 1}, [&](const auto& u) {
        const lb::Mixture mixture{u, std::array{lb::Normal{u[0], u[1]}, lb::Normal{u[1], u[0]}}};
        return lb::log_likelihood(mixture, y) +
               lb::Independent{lb::Normal{u, 1.0}}.log_density(y.head(2)) +
               lb::Transformed{lb::Normal{u[0], u[1]}, lb::Exp{}}.log_density(u[1]) +
               lb::kl_divergence(lb::Normal{u[0], u[1]}, lb::Normal{0.5, 1.0});
    });
}

TEST_CASE("Vector and matrix families differentiate", "[autodiff]") {
    const Eigen::MatrixXd data = Inputs(2).matrix(2, 5);
    check_body("small", {0, 2, 1}, [&]<class T>(const Eigen::VectorX<T>& u) {
        const Eigen::VectorX<T> mean = u.head(2);
        Eigen::MatrixX<T> covariance(2, 2);
        covariance << u[1], u[0], u[0], u[2];
        const Eigen::VectorX<T> positive = u.tail(2);
        return lb::log_likelihood(lb::MultivariateNormal{mean, covariance}, data) +
               lb::log_likelihood(lb::MultivariateNormal{mean, lb::precision(covariance)}, data) +
               lb::log_likelihood(lb::MultivariateStudentT{u[1], mean, covariance}, data) +
               lb::log_likelihood(lb::LowRankNormal{mean, covariance, positive}, data) +
               lb::Dirichlet{positive}.log_density(positive / positive.sum()) +
               lb::Wishart{u[1], covariance}.log_density(covariance * u[2]) +
               lb::InverseWishart{u[1], covariance}.log_density(covariance * u[2]) +
               lb::LkjCholesky{3, u[1]}.log_density(lb::CholeskyCorrelation::forward(u / 4));
    });
    const Eigen::MatrixXd series = Inputs(3).matrix(34, 1);
    check_body("a Gaussian process", {1, 1}, [&]<class T>(const Eigen::VectorX<T>& u) {
        const Eigen::MatrixX<T> kernel = Eigen::MatrixX<T>::NullaryExpr(
            34, 34,
            [&](Index i, Index j) { return T(u[0] * exp(-u[1] * double(std::abs(i - j)))); });
        const Eigen::VectorX<T> zero = Eigen::VectorX<T>::Zero(34);
        return lb::log_likelihood(lb::MultivariateNormal{zero, kernel}, series);
    });
}
