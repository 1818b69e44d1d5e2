#pragma once

#include <leibler/core/concepts.hpp>
#include <leibler/core/parallel.hpp>
#include <leibler/random/rng.hpp>

// Draws from a proposal, with an engine that may follow a `Design`.
namespace leibler::detail {

/// Evaluates an Eigen expression once, so that `VectorXd::Random(n)` is one draw and not two.
template <class Draw>
auto owned_draw(Draw draw) {
    if constexpr (EigenDense<Draw>) {
        return typename Draw::PlainObject(std::move(draw));
    } else {
        return draw;
    }
}

template <class Proposal, class Engine>
auto one_draw(const Proposal& q, Engine& engine) {
    auto draw = owned_draw(q.sample(engine));
    if constexpr (std::same_as<Engine, Rng>) {
        Designed(engine).advance(1);
    }
    return draw;
}

/// Hands out standard normals for the next samples of a design, with one sample a column.
template <class Matrix = Eigen::MatrixXd>
class DesignedNormals {
public:
    DesignedNormals(Designed source, Index count) : source_(source), count_(count) {}

    template <class S>
    Eigen::MatrixX<S> next(Index rows) {
        Matrix z(rows, count_);
        write(z.data(), rows);
        if constexpr (std::same_as<S, double>) {
            return z;
        } else {
            return z.template cast<S>();
        }
    }

private:
    LEIBLER_NOINLINE void write(double* z, Index rows) {
        using T = pack_t<double>;
        const Design design = source_.design();
        for (Index k = 0; k < rows; ++k) {
            design.each_word(
                source_.sample(), count_, coordinate_++,
                [=](Index j, std::uint64_t word) { z[k + j * rows] = uniform_from<double>(word); });
        }
        normal_quantiles<T>(z, rows * count_);
    }

    Designed source_;
    Index count_;
    std::uint64_t coordinate_ = 0;
};

/// `q.sample(rng, count)`. A Gaussian has `from_normals`, and follows a design a batch at a time.
template <Batched Proposal>
auto many_draws(const Proposal& q, Rng& rng, Index count) {
    using Batch = decltype(q.sample(rng, count));
    Designed source(rng);
    if (!source) {
        return q.sample(rng, count);
    }
    Batch draws;
    if constexpr (requires(DesignedNormals<> normals) { from_normals(q, normals); }) {
        DesignedNormals<> normals(source, count);
        const SerialProducts serial(std::numeric_limits<Index>::max());
        draws = from_normals(q, normals);
        source.advance(count);
    } else {
        for (Index j = 0; j < count; ++j) {
            const auto draw = one_draw(q, rng);
            if constexpr (Number<decltype(draw)>) {
                draws.resize(count);
                draws[j] = draw;
            } else {
                draws.resize(draw.size(), count);
                std::copy_n(draw.data(), draw.size(), &draws(0, j));
            }
        }
    }
    return draws;
}

}  // namespace leibler::detail
