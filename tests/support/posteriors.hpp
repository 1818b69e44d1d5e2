#pragma once

#include <fstream>
#include <leibler/leibler.hpp>
#include <map>

// Eight models of posteriordb and a logistic regression, written as a user would write them.
namespace posteriors {

namespace lb = leibler;

/// The columns of a CSV file of numbers. A cell that holds text reads as 0.
struct Table {
    std::vector<std::string> header;
    Eigen::MatrixXd cells;

    explicit Table(const std::string& path) {
        std::ifstream file(path);
        std::string line;
        if (!std::getline(file, line)) {
            throw std::runtime_error("cannot read " + path);
        }
        std::istringstream names(line);
        for (std::string name; std::getline(names, name, ',');) {
            header.push_back(name);
        }
        std::vector<double> values;
        while (std::getline(file, line)) {
            for (std::size_t at = 0; at <= line.size();
                 at = std::min(line.find(',', at), line.size()) + 1) {
                std::from_chars(&line[at], line.data() + line.size(), values.emplace_back());
            }
        }
        const auto width = std::ssize(header);
        cells = Eigen::MatrixXd::Map(values.data(), width, std::ssize(values) / width).transpose();
    }

    Eigen::ArrayXd operator[](const std::string& name) const {
        return cells.col(std::find(header.begin(), header.end(), name) - header.begin());
    }
};

inline auto eight_schools(const Table& data) {
    return lb::Model{
        lb::parameters(lb::real("eta", 8), lb::real("mu"), lb::positive("tau")),
        [y = data["y"], sigma = data["sigma"]](const auto& eta, const auto& mu, const auto& tau) {
            return lb::Normal{0.0, 5.0}.log_density(mu) + lb::HalfCauchy{5.0}.log_density(tau) +
                   lb::log_likelihood(lb::Normal{0.0, 1.0}, eta) +
                   lb::log_likelihood(lb::Normal{mu + tau * eta.array(), sigma}, y);
        }};
}

inline auto kidiq(const Table& data) {
    return lb::Model{
        lb::parameters(lb::real("beta", 2), lb::positive("sigma")),
        [y = data["kid_score"], iq = data["mom_iq"]](const auto& beta, const auto& sigma) {
            return lb::HalfCauchy{2.5}.log_density(sigma) +
                   lb::log_likelihood(lb::Normal{beta[0] + beta[1] * iq, sigma}, y);
        }};
}

inline auto earnings(const Table& data) {
    Eigen::MatrixXd x = Eigen::MatrixXd::Ones(data.cells.rows(), 4);
    x.rightCols(3) << data["height"], data["male"], data["height"] * data["male"];
    return lb::Model{lb::parameters(lb::real("beta", 4), lb::positive("sigma")),
                     [x, y = data["earn"].log().eval()](const auto& beta, const auto& sigma) {
                         return lb::log_likelihood(lb::Normal{x * beta, sigma}, y);
                     }};
}

inline auto sblrc(const Table& data) {
    return lb::Model{
        lb::parameters(lb::real("beta", 5), lb::positive("sigma")),
        [x = data.cells.rightCols(5).eval(), y = data["y"]](const auto& beta, const auto& sigma) {
            return lb::log_likelihood(lb::Normal{0.0, 10.0}, beta) +
                   lb::HalfNormal{10.0}.log_density(sigma) +
                   lb::log_likelihood(lb::Normal{x * beta, sigma}, y);
        }};
}

inline auto low_dim_gauss_mix(const Table& data) {
    return lb::Model{
        lb::parameters(lb::ordered("mu", 2), lb::positive("sigma", 2), lb::unit("theta")),
        [y = data["y"]](const auto& mu, const auto& sigma, const auto& theta) {
            return std::numbers::ln2 + lb::log_likelihood(lb::Normal{0.0, 2.0}, mu) +
                   lb::log_likelihood(lb::HalfNormal{2.0}, sigma) +
                   lb::Beta{5.0, 5.0}.log_density(theta) +
                   lb::log_mix(theta, lb::Normal{mu[0], sigma[0]}.log_density(y),
                               lb::Normal{mu[1], sigma[1]}.log_density(y))
                       .sum();
        }};
}

inline auto garch(const Table& data) {
    const auto rest = [](const auto&, const auto&, const auto& alpha1) { return 1 - alpha1; };
    return lb::Model{
        lb::parameters(lb::real("mu"), lb::positive("alpha0"), lb::unit("alpha1"),
                       lb::bounded("beta1", 0, rest)),
        [y = data["y"]](const auto& mu, const auto& alpha0, const auto& alpha1, const auto& beta1) {
            Eigen::ArrayX<lb::scalar_t<decltype(mu)>> variance(y.size());
            variance[0] = 0.25;
            for (Eigen::Index t = 1; t < y.size(); ++t) {
                variance[t] = alpha0 + alpha1 * pow(y[t - 1] - mu, 2) + beta1 * variance[t - 1];
            }
            return lb::log_likelihood(lb::Normal{mu, variance.sqrt()}, y);
        }};
}

inline auto wells_data(const Table& data) {
    Eigen::MatrixXd x(data.cells.rows(), 3);
    x << data["dist"] / 100, data["arsenic"], data["educ"] / 4;
    return lb::Model{lb::parameters(lb::real("alpha"), lb::real("beta", 3)),
                     [x, y = data["switched"]](const auto& alpha, const auto& beta) {
                         return lb::log_likelihood(
                             lb::Bernoulli{lb::logits(alpha + (x * beta).array())}, y);
                     }};
}

inline auto radon_mn(const Table& data) {
    const Eigen::ArrayXi county = data["county_idx"].cast<int>() - 1;
    return lb::Model{
        lb::parameters(lb::real("raw", county.maxCoeff() + 1), lb::real("beta"), lb::real("mu"),
                       lb::positive("spread"), lb::positive("sigma")),
        [county, y = data["log_radon"], floor = data["floor_measure"]](
            const auto& raw, const auto& beta, const auto& mu, const auto& spread,
            const auto& sigma) {
            const auto level = (mu + spread * raw.array()).eval();
            const lb::Normal wide{0.0, 10.0};
            const lb::HalfNormal half{1.0};
            return lb::log_likelihood(lb::Normal{0.0, 1.0}, raw) + wide.log_density(beta) +
                   wide.log_density(mu) + half.log_density(spread) + half.log_density(sigma) +
                   lb::log_likelihood(lb::Normal{level(county) + beta * floor, sigma}, y);
        }};
}

/// The outcome is the first column.
inline auto logistic(const Table& data) {
    const Eigen::Index predictors = data.cells.cols() - 1;
    return lb::Model{
        lb::parameters(lb::real("beta", predictors)),
        [x = data.cells.rightCols(predictors).eval(), y = data["y"]](const auto& beta) {
            return lb::log_likelihood(lb::Normal{0.0, 1.0}, beta) +
                   lb::log_likelihood(lb::Bernoulli{lb::logits(x * beta)}, y);
        }};
}

/// Of a mean in reference deviations, or of the logarithm of a deviation.
template <class Posterior>
double largest_error(const Posterior& posterior, const Table& reference) {
    return std::max(
        ((posterior.mean().array() - reference["mean"]) / reference["sd"]).abs().maxCoeff(),
        (posterior.sd().array() / reference["sd"]).log().abs().maxCoeff());
}

/// Calls `visit(name, folder, make)` for each model of posteriordb.
template <class Visit>
void for_each_model(const Visit& visit) {
    visit("eight_schools", "eight_schools-eight_schools_noncentered", eight_schools);
    visit("kidiq", "kidiq-kidscore_momiq", kidiq);
    visit("earnings", "earnings-logearn_interaction", earnings);
    visit("sblrc", "sblrc-blr", sblrc);
    visit("low_dim_gauss_mix", "low_dim_gauss_mix-low_dim_gauss_mix", low_dim_gauss_mix);
    visit("garch", "garch-garch11", garch);
    visit("wells_data", "wells_data-wells_dae_model", wells_data);
    visit("radon_mn", "radon_mn-radon_variable_intercept_noncentered", radon_mn);
}

}  // namespace posteriors
