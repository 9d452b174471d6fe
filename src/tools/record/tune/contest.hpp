#pragma once

#include <functional>

#include "device/geometry/device.hpp"

namespace plumb::record {

// A call to tune for.
struct Point {
  // As a word of a worker's command line.
  std::string encode() const;
  static Point decode(const std::string& word);

  Collective collective;
  // The job's first so many, or all if it has no more.
  int ranks;
  // As in Call::bytes.
  size_t bytes;
};

// The sizes that a measurement speaks for: those nearest to the same power of two.
Interval<size_t> size_class_of(size_t bytes);

// How the best algorithm for a point fared against the one that the rules chose.
struct Outcome {
  // As a line of a worker's output. Nothing for any other line.
  std::string encode() const;
  static std::optional<Outcome> decode(const char* line);

  // With the ranks that took part.
  Point point;
  int nodes;
  Choice usual;
  Choice best;
  // Median nanoseconds a call.
  double usual_time;
  double best_time;
  bool is_gain;
};

struct Tournament {
  std::vector<Point> points;
  double budget_nanoseconds;
  // In nanoseconds, real or modelled.
  std::function<double()> clock;
  // A simulated rank cannot block, and has no noise to average out.
  bool is_simulated;
  // Called on rank 0.
  std::function<void(const Outcome&)> report;
};

// Collective. Takes the points in order, until the budget of real time is spent.
Task hold(Geometry& world, const Tournament& tournament);

}  // namespace plumb::record
