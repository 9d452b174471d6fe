#pragma once

#include <functional>

#include "plumb/device.hpp"

// This folder is `plumb tune`, which times the algorithms and writes rules for the best.
namespace plumb::record {

// A call to tune for.
struct Point {
  // As a word of a worker's command line.
  std::string encode() const;
  static Point decode(const std::string& word);

  v1::Collective collective;
  // The job's first so many, or all if it has no more.
  int ranks;
  // As in v1::Query.
  size_t bytes;
};

// The sizes that a measurement speaks for: those nearest to the same power of two.
v1::Range size_class_of(size_t bytes);

// How the best algorithm for a point fared against the one that the rules chose.
struct Outcome {
  // As a line of a worker's output. Nothing for any other line.
  std::string encode() const;
  static std::optional<Outcome> decode(const char* line);

  // With the ranks that took part.
  Point point;
  int nodes;
  std::string usual;
  std::string best;
  // Median nanoseconds a call.
  double usual_time;
  double best_time;
  bool is_gain;
};

struct TuningPlan {
  std::vector<Point> points;
  double budget_nanoseconds;
  // A simulated rank cannot block, and has no noise to average out.
  bool is_simulated;
  // Called on rank 0.
  std::function<void(const Outcome&)> report;
};

// Collective. Takes the points in order, until the budget of real time is spent.
v1::Task measure_points(v1::Device& device, const TuningPlan& plan);

}  // namespace plumb::record
