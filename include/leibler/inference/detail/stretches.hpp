#pragma once

#include <leibler/inference/detail/run.hpp>

namespace leibler::detail {

/// Maximising the ELBO leaves a Gaussian too narrow where the posterior is skewed, and importance
/// weights then rest on rare draws. So later draws are stretched along the coordinates that the
/// weights moved most. All draws count as coming from one mixture of the Gaussian and its stretched
/// forms (Cornuet, Marin, Mira and Robert, 2012), which bounds what a bad choice can cost.
template <class Matrix = Eigen::MatrixXd>
class Stretches {
public:
    /// `covariance_with(i)` is a column of the Gaussian's covariance.
    Stretches(Eigen::VectorXd mean, std::function<Eigen::VectorXd(Index)> covariance_with)
        : mean_(std::move(mean)), covariance_with_(std::move(covariance_with)) {}

    /// Takes in a batch from the Gaussian, and stretches it if the earlier ones have `weights`. The
    /// log-densities stay those of the Gaussian.
    void add(FlatDraws& batch, const Eigen::ArrayXd& weights) {
        const Index count = batch.points.cols();
        const Index first = points_.cols();
        const std::size_t known = stretches_.size();
        if (first == 0) {
            plain_count_ = count;
            for (Index i = 0; i < mean_.size(); ++i) {
                spreads_.push_back(
                    std::sqrt((batch.points.row(i).array() - mean_[i]).square().mean()));
            }
        } else {
            const std::vector<Marginal> moved = marginals(weights);
            const Index parts = std::min<Index>(std::ssize(moved), most_parts);
            for (Index part = 0; part < parts; ++part) {
                stretch(batch, moved[std::size_t(part)], part, parts);
            }
        }
        points_.conservativeResize(mean_.size(), first + count);
        std::copy_n(batch.points.data(), batch.points.size(), &points_(0, first));
        shares_.resize(std::size_t(first + count), double(plain_count_));
        for (std::size_t k = 0; k < stretches_.size(); ++k) {
            add_share(stretches_[k], k < known ? first : 0);
        }
    }

    /// The log of the mixture's density over the Gaussian's, at one of the draws.
    double log_share(Index draw) const {
        return stretches_.empty() ? 0
                                  : std::log(shares_[std::size_t(draw)] / double(points_.cols()));
    }

    /// One coordinate under the weights, in deviations of the Gaussian.
    struct Marginal {
        Index coordinate;
        double mean;
        double sd;

        /// From a normal with these moments to the Gaussian's marginal.
        double kl() const { return (square(mean) + square(sd) - 1) / 2 - std::log(sd); }
    };

    /// Those that moved most come first.
    std::vector<Marginal> marginals(const Eigen::ArrayXd& weights) const {
        Eigen::VectorXd first = Eigen::VectorXd::Zero(mean_.size());
        Eigen::VectorXd second = first;
        for (Index j = 0; j < weights.size(); ++j) {
            first += weights[j] * (points_.col(j) - mean_);
            second += weights[j] * (points_.col(j) - mean_).cwiseAbs2();
        }
        std::vector<Marginal> all;
        for (Index i = 0; i < mean_.size(); ++i) {
            const double unit = spreads_[std::size_t(i)];
            const double sd = std::sqrt(second[i] - square(first[i])) / unit;
            all.push_back({i, is_finite(sd) ? first[i] / unit : 0, is_ordinary(sd) ? sd : 1});
        }
        for (auto next = all.begin(); next != all.end() && next < all.begin() + most_parts;
             ++next) {
            std::iter_swap(
                next, std::max_element(next, all.end(), [](const Marginal& a, const Marginal& b) {
                    return a.kl() < b.kl();
                }));
        }
        return all;
    }

private:
    static constexpr Index most_parts = 3;

    /// The standard score u of one coordinate becomes shift + width u.
    struct Stretch {
        Index coordinate;
        double unit;
        double shift;
        double width;
        Index count;
    };

    /// The other coordinates follow by their regression on this one.
    void stretch(FlatDraws& batch, const Marginal& moved, Index part, Index parts) {
        const Index i = moved.coordinate;
        const Eigen::VectorXd covariance = covariance_with_(i);
        Stretch& made = stretches_.emplace_back(
            Stretch{i, std::sqrt(covariance[i]), moved.mean, 1.8 * max(1.0, moved.sd), 0});
        const Index half = batch.points.cols() / 2;
        for (Index j = 0; j < 2 * half; ++j) {
            if ((j < half ? j : j - half) % parts == part) {  // a mirrored pair stays together
                const double u = (batch.points(i, j) - mean_[i]) / made.unit;
                const double stretched = made.shift + made.width * u;
                batch.points.col(j) += covariance * ((stretched - u) / made.unit);
                batch.log_densities[j] += (square(u) - square(stretched)) / 2;
                ++made.count;
            }
        }
    }

    void add_share(const Stretch& by, Index first) {
        using T = pack_t<double>;
        const Index count = points_.cols() - first;
        const View<double, false> row{&points_(by.coordinate, first), count, points_.rows()};
        const View<double, true> so_far{shares_.data() + first, count, 1};
        fill<T>(shares_.data() + first, count, [=, centre = mean_[by.coordinate]](Index at) {
            const T u = (load<T>(row, at) - centre) / by.unit;
            const T log_ratio = (square(u) - square((u - by.shift) / by.width)) / 2;
            return load<T>(so_far, at) + exp(log_ratio) * (double(by.count) / by.width);
        });
    }

    Eigen::VectorXd mean_;
    std::function<Eigen::VectorXd(Index)> covariance_with_;
    std::vector<double> spreads_;
    Matrix points_;
    Index plain_count_ = 0;
    std::vector<Stretch> stretches_;
    std::vector<double> shares_;  ///< the sum over the forms of count times density ratio
};

}  // namespace leibler::detail
