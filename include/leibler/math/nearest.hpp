#pragma once

#include <leibler/math/elementwise.hpp>
#include <numeric>
#include <vector>

namespace leibler::detail {

/// A k-d tree (Friedman, Bentley and Finkel, 1977) for the one nearest neighbour. Each leaf is
/// searched whole, a pack of points at a time.
template <class S = double>
class NearestTree {
public:
    static constexpr Index leaf_size = 32;

    struct Found {
        S squared_distance = infinity<S>;
        Index place = -1;
    };

    /// One point a column. They take places in the order of the leaves, so neighbours lie together.
    explicit NearestTree(const Eigen::MatrixX<S>& points)
        : dimension_(points.rows()),
          leaves_((points.cols() + leaf_size - 1) / leaf_size),
          columns_(std::size_t(points.cols())),
          splits_(std::size_t(leaves_)),
          coordinates_(std::size_t(leaves_ * leaf_size * dimension_), infinity<S>),
          offsets_(std::size_t(dimension_)) {
        for (Index j = 0; j < points.cols(); ++j) {
            columns_[std::size_t(j)] = {0, j};
        }
        build(points, 0, leaves_, -1);
    }

    /// The column of the point at a place.
    Index column(Index place) const { return columns_[std::size_t(place)].second; }

    /// The point at the place `except` is passed over.
    Found nearest(const S* point, Index except = -1) {
        query_ = point;
        except_ = except;
        best_ = {};
        search(0, leaves_, 0);
        return best_;
    }

private:
    using T = pack_t<S>;

    /// Stored by the first leaf of its upper side.
    struct Split {
        Index axis;
        S value;
    };

    void build(const Eigen::MatrixX<S>& points, Index first, Index last, Index keyed_axis) {
        const auto begin = columns_.begin() + first * leaf_size;
        const auto end = last == leaves_ ? columns_.end() : columns_.begin() + last * leaf_size;
        if (last - first == 1) {
            for (Index i = 0; i < end - begin; ++i) {
                for (Index k = 0; k < dimension_; ++k) {
                    coordinates_[std::size_t((first * dimension_ + k) * leaf_size + i)] =
                        points(k, begin[i].second);
                }
            }
            return;
        }
        const Index axis = dimension_ == 1 ? 0 : widest_axis(points, begin, end);
        for (auto entry = begin; entry != end && axis != keyed_axis; ++entry) {
            entry->first = points(axis, entry->second);
        }
        const Index middle = (first + last) / 2;
        const auto median = columns_.begin() + middle * leaf_size;
        std::nth_element(begin, median, end,
                         [](const auto& a, const auto& b) { return a.first < b.first; });
        splits_[std::size_t(middle)] = {axis, median->first};
        build(points, first, middle, axis);
        build(points, middle, last, axis);
    }

    /// Judged by the mean deviation of a few of the points.
    Index widest_axis(const Eigen::MatrixX<S>& points, auto begin, auto end) const {
        const Index step = (end - begin) / leaf_size;
        std::pair<S, Index> widest{-1, 0};
        for (Index k = 0; k < dimension_; ++k) {
            S sum = 0;
            for (Index i = 0; i < leaf_size / 2; ++i) {
                sum += square(points(k, begin[i * step].second) -
                              points(k, end[-1 - i * step].second));
            }
            widest = std::max(widest, {sum, k});
        }
        return widest.second;
    }

    /// `bound` is the squared distance to the cell, which is the sum of the squared `offsets_`.
    void search(Index first, Index last, S bound) {
        if (last - first == 1) {
            scan(first);
            return;
        }
        const Index middle = (first + last) / 2;
        const Split split = splits_[std::size_t(middle)];
        const S across = query_[split.axis] - split.value;
        const bool below = across < 0;
        search(below ? first : middle, below ? middle : last, bound);
        S& offset = offsets_[std::size_t(split.axis)];
        if (const S farther = bound + (square(across) - square(offset));
            farther < best_.squared_distance) {
            const S before = std::exchange(offset, across);
            search(below ? middle : first, below ? last : middle, farther);
            offset = before;
        }
    }

    void scan(Index leaf) {
        constexpr std::size_t packs = leaf_size / lane_count<T>;
        std::array<T, packs> sums;
        sums.fill(T(0));
        for (Index k = 0; k < dimension_; ++k) {
            const View<S, true> row{&coordinates_[std::size_t((leaf * dimension_ + k) * leaf_size)],
                                    leaf_size, 1};
#pragma GCC unroll 16
            for (std::size_t i = 0; i < packs; ++i) {
                const T step = load_whole<T>(row, Index(i) * lane_count<T>) - query_[k];
                sums[i] = mul_add(step, step, sums[i]);
            }
        }
        std::uint64_t nearer = 0;
#pragma GCC unroll 32
        for (std::size_t i = 0; i < packs; ++i) {
            nearer |= std::uint64_t(lane_bits(sums[i] < best_.squared_distance))
                      << (i * lane_count<T>);
        }
        if (nearer != 0) {
            const auto distances = std::bit_cast<std::array<S, leaf_size>>(sums);
            Found best = best_;
            for (; nearer != 0; nearer &= nearer - 1) {
                const Index i = std::countr_zero(nearer);
                const S distance =
                    leaf * leaf_size + i == except_ ? infinity<S> : distances[std::size_t(i)];
                best.place = distance < best.squared_distance ? leaf * leaf_size + i : best.place;
                best.squared_distance = std::min(distance, best.squared_distance);
            }
            best_ = best;
        }
    }

    Index dimension_;
    Index leaves_;
    std::vector<std::pair<S, Index>> columns_;  ///< each with the key by which it was last split
    std::vector<Split> splits_;
    std::vector<S> coordinates_;  ///< by leaf, then by axis
    std::vector<S> offsets_;
    const S* query_ = nullptr;
    Index except_ = -1;
    Found best_;
};

}  // namespace leibler::detail
