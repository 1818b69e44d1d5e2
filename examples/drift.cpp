// Has this week's traffic drifted from last week's?
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main() {
    const Eigen::VectorXd before{{5200, 3100, 1400, 300, 0}};
    const Eigen::VectorXd after{{4700, 3300, 1500, 460, 40}};
    std::cout << "Requests by country\n"
              << "  Jensen-Shannon   " << lb::js_divergence(before, after) << '\n'
              << "  total variation  " << lb::total_variation_distance(before, after) << '\n'
              << "  stability index  " << lb::jeffreys_divergence(before, after) << ", or "
              << lb::jeffreys_divergence(before, after, {.pseudocount = 0.5}) << " smoothed\n";
    Eigen::MatrixXd table(5, 2);
    table << before, after;
    std::cout << "  the country tells " << lb::mutual_information(table)
              << " nats about the week\n";

    // Each request has a latency and a size, here simulated. Their units do not matter.
    lb::Rng rng{1};
    const auto week = [&](double latency) {
        Eigen::MatrixXd requests(2, 5000);
        requests.row(0) = lb::LogNormal{latency, 0.5}.sample(rng, requests.cols());
        requests.row(1) = lb::LogNormal{9.0, 2.0}.sample(rng, requests.cols()).round();
        return requests;
    };
    const Eigen::MatrixXd usual = week(-3.0);
    std::cout << "KL of latency and size\n"
              << "  a usual week     " << lb::estimate_kl_from_samples(week(-3.0), usual) << '\n'
              << "  a slow week      " << lb::estimate_kl_from_samples(week(-2.6), usual)
              << " (in truth 0.32)\n";
}
