#pragma once

#include <leibler/random/xoshiro.hpp>

namespace leibler {

/// How the draws of a Monte Carlo estimate relate to each other. Each is still from the proposal.
enum class Sampling : unsigned char {
    independent,
    /// In pairs, whose second mirrors the random numbers of the first.
    antithetic,
    /// From 64 Sobol sequences, each with a random shift of its own.
    quasi_random
};

namespace detail {

inline constexpr std::size_t sobol_axes = 32;

/// Direction numbers, from the primitive polynomials and initial values of Joe and Kuo (2008).
inline constexpr auto sobol_directions = [] {
    struct Start {
        unsigned polynomial;
        std::array<unsigned, 7> initial;
    };
    // clang-format off
    constexpr std::array<Start, sobol_axes - 1> starts{{
        {3, {1}}, {7, {1, 3}}, {11, {1, 3, 1}},
        {13, {1, 1, 1}}, {19, {1, 1, 3, 3}}, {25, {1, 3, 5, 13}},
        {37, {1, 1, 5, 5, 17}}, {41, {1, 1, 5, 5, 5}}, {47, {1, 1, 7, 11, 19}},
        {55, {1, 1, 5, 1, 1}}, {59, {1, 1, 1, 3, 11}}, {61, {1, 3, 5, 5, 31}},
        {67, {1, 3, 3, 9, 7, 49}}, {91, {1, 1, 1, 15, 21, 21}}, {97, {1, 3, 1, 13, 27, 49}},
        {103, {1, 1, 1, 15, 7, 5}}, {109, {1, 3, 1, 15, 13, 25}}, {115, {1, 1, 5, 5, 19, 61}},
        {131, {1, 3, 7, 11, 23, 15, 103}}, {137, {1, 3, 7, 13, 13, 15, 69}}, {143, {1, 1, 3, 13, 7, 35, 63}},
        {145, {1, 3, 5, 9, 1, 25, 53}}, {157, {1, 3, 1, 13, 9, 35, 107}}, {167, {1, 3, 1, 5, 27, 61, 31}},
        {171, {1, 1, 5, 11, 19, 41, 61}}, {185, {1, 3, 5, 3, 3, 13, 69}}, {191, {1, 1, 7, 13, 1, 19, 1}},
        {193, {1, 3, 7, 5, 13, 19, 59}}, {203, {1, 1, 3, 9, 25, 29, 41}}, {211, {1, 3, 5, 13, 23, 1, 55}},
        {213, {1, 3, 7, 3, 13, 59, 17}}}};
    // clang-format on
    std::array<std::array<std::uint32_t, 32>, sobol_axes> directions{};
    for (std::size_t bit = 0; bit < 32; ++bit) {
        directions[0][bit] = 1U << (31 - bit);
        for (std::size_t axis = 1; axis < sobol_axes; ++axis) {
            const Start& start = starts[axis - 1];
            const auto degree = std::size_t(std::bit_width(start.polynomial) - 1);
            auto& v = directions[axis];
            v[bit] = bit < degree ? start.initial[bit] << (31 - bit) : v[bit - degree] >> degree;
            for (std::size_t k = 1; k <= degree && bit >= degree; ++k) {
                v[bit] ^= ((start.polynomial >> (degree - k)) & 1) * v[bit - k];
            }
        }
    }
    return directions;
}();

/// Gives each sample its random words, one for each coordinate. A draw has `particles` samples,
/// which are independent of each other.
struct Design {
    static constexpr std::int64_t replicates = 64;

    Sampling sampling = Sampling::independent;
    std::uint64_t seed = 0;
    std::int64_t particles = 1;

    /// Draws are independent unless they share a group.
    std::int64_t group(std::int64_t draw) const {
        return sampling == Sampling::antithetic     ? draw / 2
               : sampling == Sampling::quasi_random ? draw % replicates
                                                    : draw;
    }

    /// Calls `take(i, word)` for one coordinate of the `count` samples from `first` on. Only the
    /// high half of a quasi-random word varies within its group.
    template <class Take>
    void each_word(std::int64_t first, std::int64_t count, std::uint64_t coordinate,
                   const Take& take) const {
        for (std::int64_t start = 0; start < std::min(particles, count); ++start) {
            const std::uint64_t axis =
                coordinate + (std::uint64_t((first + start) % particles) << 40);
            const std::uint64_t key = hashed(seed, axis);
            auto draw = std::uint64_t((first + start) / particles);
            std::uint64_t point = 0;
            for (std::int64_t i = start; i < count; i += particles, ++draw) {
                if (sampling == Sampling::antithetic) {
                    take(i, hashed(key, draw / 2) ^ (0 - draw % 2));
                    continue;
                }
                if (i == start || draw % replicates == 0) {
                    point = sobol_point(std::uint32_t(draw / replicates), axis);
                }
                take(i, hashed(key, draw % replicates) ^ point);
            }
        }
    }

    /// One word whose bits are all fit for a sampler.
    std::uint64_t word(std::int64_t sample, std::uint64_t coordinate) const {
        std::uint64_t result = 0;
        each_word(sample, 1, coordinate, [&](std::int64_t, std::uint64_t bits) { result = bits; });
        return sampling == Sampling::antithetic
                   ? result
                   : result ^ (hashed(hashed(~seed, coordinate), std::uint64_t(sample)) >> 32);
    }

    friend bool operator==(const Design&, const Design&) = default;

private:
    static std::uint64_t hashed(std::uint64_t key, std::uint64_t index) {
        return mix_bits(key + (index + 1) * splitmix_increment);
    }

    /// Later axes use the table again, with the points in another order (Owen, 1998). Each bit of
    /// the index is flipped by those above it, so an aligned run of points stays one (Burley,
    /// 2020).
    std::uint64_t sobol_point(std::uint32_t index, std::uint64_t axis) const {
        if (axis >= sobol_axes) {
            const std::uint64_t key = hashed(~seed, ~(axis / sobol_axes));
            const std::uint64_t given = index;
            const int width = int(std::bit_width(given));
            index ^= std::uint32_t(key >> width << width);
            for (int bit = 0; bit < width; ++bit) {
                const std::uint64_t above = given >> (bit + 1);
                index ^= std::uint32_t(above == 0 ? key >> bit & 1
                                                  : hashed(key, above * 32 + unsigned(bit)) & 1)
                         << bit;
            }
        }
        std::uint32_t point = 0;
        for (; index != 0; index &= index - 1) {
            point ^= sobol_directions[axis % sobol_axes][std::size_t(std::countr_zero(index))];
        }
        return std::uint64_t(point) << 32;
    }
};

}  // namespace detail
}  // namespace leibler
