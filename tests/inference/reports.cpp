// What a fit tells its caller, while it runs and afterwards.
#include "support/models.hpp"

namespace {

auto named_model(const std::string& first, const std::string& second) {
    return lb::Model{lb::parameters(lb::real(first), lb::real(second, 2)),
                     [](const auto& a, const auto& b) {
                         return -pow((a - 100) / 10, 2) / 2 - b.squaredNorm() / 2;
                     }};
}

std::vector<std::string> lines_of(const std::string& text) {
    std::istringstream in(text);
    std::vector<std::string> lines;
    for (std::string line; std::getline(in, line);) {
        lines.push_back(line);
    }
    return lines;
}

}  // namespace

TEST_CASE("A posterior gives its figures by name, and a summary", "[inference]") {
    lb::Rng rng(1);
    const auto posterior = lb::fit(named_model("μ", "b"), rng, {.draws = 1500});
    CHECK(double(posterior.mean("μ")) == near(100, 1e-6));
    CHECK(posterior.sd("b").size() == 2);
    CHECK(double(posterior.quantile("b[1]", 0.975)) == near(1.959963984540054, 0, 0.1));
    CHECK(posterior.effective_sample_size() == near(double(posterior.elbo().draws), 1e-9));
    CHECK(posterior.draws().cols() == 1500);
    CHECK(posterior.draws("μ").mean() == near(100, 0, 0.2));
    CHECK_ERROR(invalid_argument, posterior.mean("tau"), "\"tau\"", "μ, b");
    CHECK_ERROR(invalid_argument, double(posterior.mean("b")), "2 elements");
    CHECK_ERROR(domain_error, posterior.quantile(1.5), "level", "1.5");

    const std::vector<std::string> lines = lines_of(posterior.summary());
    CHECK(lines[0] == Mentions{{"mean", "sd", "5%", "95%"}});
    CHECK(lines[1] == Mentions{{"μ", " 100.0", "█"}});
    CHECK(lb::detail::characters(lines[1]) == lb::detail::characters(lines[2]));
    CHECK(lines.back() == Mentions{{"Reliable"}});

    lb::Rng again(1);
    CHECK(lb::fit(named_model("μ", "b"), again, {.draws = 1500}).draws() == posterior.draws());
}

TEST_CASE("Draws are written in CmdStan's layout, with names as text", "[inference]") {
    lb::Rng rng(2);
    const auto model = named_model("a", "b");
    const auto posterior = lb::fit(model, rng, {.draws = 10});
    std::ostringstream out;
    posterior.write_csv(out);
    std::vector<std::string> lines = lines_of(out.str());
    std::erase_if(lines, [](const std::string& line) { return line[0] == '#'; });
    REQUIRE(lines.size() == 11);
    CHECK(lines[0] == "lp__,a,b.1,b.2");
    std::istringstream row(lines[10]);
    Eigen::Vector3d draw;
    double log_density = 0;
    char comma = 0;
    row >> log_density >> comma >> draw[0] >> comma >> draw[1] >> comma >> draw[2];
    CHECK(draw == posterior.draws().col(9));
    CHECK(log_density == near(model.log_density(draw)));

    std::ostringstream odd;
    lb::fit(named_model("=1+1", "x,\"y\""), rng).write_csv(odd);
    CHECK(odd.str() == Mentions{{R"(lp__,"'=1+1","x,""y"".1","x,""y"".2")"}});
    out.setstate(std::ios::badbit);
    CHECK_ERROR(runtime_error, posterior.write_csv(out), "write_csv");
}

TEST_CASE("A callback sees each step, and can cancel", "[inference]") {
    const VectorModel skewed =
        vector_model(3, [](const auto& u) { return (u.array() - u.array().exp()).sum(); });
    lb::Rng rng(3);
    std::vector<lb::Progress> seen;
    const auto cancelled = lb::fit(skewed, rng, {.callback = [&](const lb::Progress& progress) {
                                       seen.push_back(progress);
                                       return progress.iteration < 2;
                                   }});
    REQUIRE(seen.size() == 3);
    CHECK(seen[1].elbo > seen[0].elbo);
    CHECK(seen[2].finished);
    CHECK(cancelled.trace().size() == 2);
    CHECK(cancelled.stop() == lb::Stop::cancelled);
    CHECK(cancelled.summary() == Mentions{{"NOT RELIABLE", "cancelled"}});
    CHECK(cancelled.elbo().value == near(seen[1].elbo, 0, 0.3));

    std::ostringstream terminal;
    CHECK(lb::fit(skewed, rng, {.callback = lb::ProgressBar(terminal)}).converged());
    CHECK(terminal.str() == Mentions{{"\r", "░", "████████████████████████", "ELBO"}});
    CHECK(terminal.str().back() == '\n');
}

TEST_CASE("Pareto smoothing finds the shape of a known tail", "[inference]") {
    for (const double k : {0.2, 0.9}) {
        const Eigen::ArrayXd levels = (Eigen::ArrayXd::LinSpaced(10'000, 0, 9999) + 0.5) / 10'000;
        const Eigen::ArrayXd log_weights = -k * levels.log();
        CHECK(lb::pareto_smooth(log_weights).pareto_k == near(k, 0, 0.03));
    }
}
