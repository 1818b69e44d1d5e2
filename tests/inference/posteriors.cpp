// Eight real posteriors, from the folder that LEIBLER_POSTERIORS names.
#include "support/posteriors.hpp"
#include "support/testing.hpp"

TEST_CASE("The default fit gets real posteriors right", "[posteriors]") {
    const char* const root = std::getenv("LEIBLER_POSTERIORS");
    if (root == nullptr) {
        WARN("Skipped: LEIBLER_POSTERIORS is not set");
        return;
    }
    std::array<int, 10> right_by_seed{};
    posteriors::for_each_model([&](const std::string& name, const char* folder, const auto& make) {
        CAPTURE(name);
        const std::string path = std::string(root) + '/' + folder;
        const auto model = make(posteriors::Table(path + "/data.csv"));
        const posteriors::Table points(path + "/log_joint.csv");
        for (const auto& row : points.cells.rowwise()) {
            CHECK(model.log_joint(row.head(row.size() - 1)) == near(row[row.size() - 1]));
        }
        const posteriors::Table reference(path + "/reference.csv");
        for (std::size_t seed = 0; seed < right_by_seed.size(); ++seed) {
            lb::Rng rng(seed);
            const auto posterior = lb::fit(model, rng);
            const double error = posteriors::largest_error(posterior, reference);
            CAPTURE(seed);
            CHECK(posterior.converged());
            CHECK(posterior.reruns() == 0);
            CHECK(error < 0.25);
            right_by_seed[seed] += error < 0.1 ? 1 : 0;
        }
    });
    CHECK(std::ranges::count_if(right_by_seed, [](int right) { return right == 8; }) >= 9);
}
