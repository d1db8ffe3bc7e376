vkgraft_test(simulator_graphics vkgraft_gpu)
target_sources(test_simulator_graphics PRIVATE ../bench.cpp)
