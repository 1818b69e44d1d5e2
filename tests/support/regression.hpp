#pragma once

#include <leibler/leibler.hpp>

/// Simulated data for a logistic regression, and its model over some of the rows.
struct Regression {
    Eigen::MatrixXd x;
    std::vector<int> y;

    Regression(Eigen::Index rows, Eigen::Index predictors)
        : x(rows, predictors), y(std::size_t(rows)) {
        leibler::Rng rng(1);
        const Eigen::VectorXd beta = leibler::Normal{0.0, 0.3}.sample(rng, predictors);
        for (Eigen::Index i = 0; i < rows; ++i) {
            x.row(i) = leibler::Normal{0.0, 1.0}.sample(rng, predictors);
            x.row(i).array() += 0.5 * x(i, 0);
            y[std::size_t(i)] =
                int(leibler::Bernoulli{leibler::logits(x.row(i).dot(beta))}.sample(rng));
        }
    }

    /// `on_rows` is called for each block.
    auto model(
        Eigen::Index first, Eigen::Index count,
        const std::function<void(const leibler::Rows&)>& on_rows = [](const auto&) {}) const {
        namespace lb = leibler;
        const auto prior = [](const auto& beta) {
            return lb::log_likelihood(lb::Normal{0.0, 1.0}, beta);
        };
        const auto likelihood = [=, this](const lb::Rows& rows, const auto& beta) {
            on_rows(rows);
            const std::span outcomes(y.data() + first, std::size_t(count));
            return lb::log_likelihood(
                lb::Bernoulli{lb::logits(rows.of(x.middleRows(first, count)) * beta)},
                rows.of(outcomes));
        };
        return lb::Model{lb::parameters(lb::real("beta", x.cols())),
                         lb::OverRows{count, prior, likelihood}};
    }

    auto model() const { return model(0, x.rows()); }

    /// The mode and the deviations from its curvature, by Newton's method. With many rows these are
    /// the posterior's.
    std::pair<Eigen::ArrayXd, Eigen::ArrayXd> laplace() const {
        const Eigen::Index size = x.cols();
        Eigen::VectorXd beta = Eigen::VectorXd::Zero(size);
        Eigen::MatrixXd covariance;
        for (int step = 0; step < 8; ++step) {
            Eigen::VectorXd gradient = -beta;
            Eigen::MatrixXd curvature = Eigen::MatrixXd::Identity(size, size);
            for (Eigen::Index i = 0; i < x.rows(); ++i) {
                const Eigen::VectorXd row = x.row(i);
                const double p = 1 / (1 + std::exp(-row.dot(beta)));
                gradient += (y[std::size_t(i)] - p) * row;
                curvature.noalias() += p * (1 - p) * row * row.transpose();
            }
            covariance = curvature.llt().solve(Eigen::MatrixXd::Identity(size, size));
            beta += covariance * gradient;
        }
        return {beta, covariance.diagonal().cwiseSqrt()};
    }
};

/// Of a mean in deviations, or of the logarithm of a deviation.
template <class Posterior>
double error_from(const Posterior& posterior,
                  const std::pair<Eigen::ArrayXd, Eigen::ArrayXd>& truth) {
    const auto& [mean, sd] = truth;
    return std::max(((posterior.mean().array() - mean) / sd).abs().maxCoeff(),
                    (posterior.sd().array() / sd).log().abs().maxCoeff());
}
