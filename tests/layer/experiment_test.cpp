// The course of an A/B test, on a made-up clock.
#include "layer/activity/experiment.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/files.h"

namespace vkgraft::layer {
namespace {

constexpr uint64_t kFrameNs = 10'000'000;

// Each frame takes 10 ms. Its GPU time is its number, so a record shows which frames it has.
struct Game {
  explicit Game(const store::AbSettings& settings)
      : experiment(
            {.settings = settings}, [this](const std::string&) { ++lines; }, 0) {
    experiment.begin_presenting(0);
  }

  void submit(const Recording& recording, std::vector<Busy> times) {
    experiment.add_work(recording);
    if (experiment.phase() != Experiment::Phase::measuring) return;
    for (Busy& busy : times) busy = {frame * kFrameNs + busy.begin, frame * kFrameNs + busy.end};
    experiment.add_times(experiment.expect_times(), times);
  }

  void present() { experiment.end_frame(++frame * kFrameNs); }

  void play(int frames) {
    for (; frames > 0; --frames, present()) submit({experiment.turn(), 1}, {{0, frame}});
  }

  std::vector<uint64_t> measured() {
    experiment.finish();
    std::vector<uint64_t> all;
    for (const store::BlockRecord& block : experiment.results().blocks) {
      all.insert(all.end(), block.gpu_ns.begin(), block.gpu_ns.end());
    }
    return all;
  }

  size_t lines = 0;
  uint64_t frame = 0;
  Experiment experiment;
};

using Numbers = std::vector<uint64_t>;

TEST(Experiment, EachPairHasBothSidesInEitherOrderAndIsWrittenAsItComes) {
  Game game({.block_frames = 4});
  game.play(400);
  const std::vector<store::BlockRecord>& blocks = game.experiment.results().blocks;
  EXPECT_EQ(game.lines, 1 + 99);
  size_t b_first = 0;
  for (size_t i = 1; i < blocks.size(); i += 2) {
    EXPECT_NE(blocks[i].side, blocks[i - 1].side);
    EXPECT_EQ(blocks[i].gpu_ns, (Numbers{4 * i + 1, 4 * i + 2, 4 * i + 3}));
    b_first += blocks[i].side == store::AbSide::a;
  }
  EXPECT_NEAR(b_first, 25, 10);
}

TEST(Experiment, TheDelayAndTheDurationBoundIt) {
  Game game({.delay_seconds = 0.1, .duration_seconds = 0.03, .block_frames = 1});
  game.play(20);
  EXPECT_TRUE(game.experiment.is_due());
  EXPECT_EQ(game.measured(), (Numbers{10, 11, 12}));
  EXPECT_EQ(game.experiment.turn().side, store::AbSide::a);
}

TEST(Experiment, ItMeasuresWhileTheTriggerFileExists) {
  const test::TempDir folder;
  Game game({.delay_seconds = 0.02, .trigger_path = folder.file("go"), .block_frames = 1});
  game.play(10);
  folder.write("go", "");
  game.play(4);
  std::remove(folder.file("go").c_str());
  game.play(10);
  EXPECT_EQ(game.measured(), (Numbers{12, 13, 14}));
}

TEST(Experiment, OverlappingWorkCountsOnceAndMixedFramesNotAtAll) {
  Game game({.block_frames = 1});
  const Recording early{game.experiment.turn(), 1};
  game.present();
  game.submit(early, {{0, 100}});
  game.submit({game.experiment.turn(), 1}, {{100, 200}});
  game.present();
  game.submit({game.experiment.turn(), 1}, {{50, 150}, {400, 410}});
  game.submit({game.experiment.turn(), 1}, {{0, 100}});
  game.present();
  EXPECT_EQ(game.measured(), Numbers{160});
}

TEST(Experiment, AProgramThatNeverRecordsAgainIsFoundOut) {
  Game game({});
  for (Recording once{game.experiment.turn(), 1}; game.frame < 100; ++once.submissions, game.present()) {
    game.submit(once, {{0, 5}});
  }
  EXPECT_EQ(game.experiment.results().events.back().event, store::Event::never_records);
  EXPECT_EQ(game.measured(), Numbers{});
}

}  // namespace
}  // namespace vkgraft::layer
