// The kernel's side, through the requests that libdrm makes.

#include "simulator/kernel/kernel.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <thread>

#include "tests/simulator/bench.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

constexpr uint64_t kPage = 4096, kCommandAddress = 0x10000, kTargetAddress = 0xffff800000020000;

uint64_t pointer_to(const void* data) { return reinterpret_cast<uint64_t>(data); }

class KernelTest : public testing::Test {
 protected:
  KernelTest() {
    const drm_amdgpu_info_device device{.external_rev = 1, .family = AMDGPU_FAMILY_VGH};
    const drm_amdgpu_info info{pointer_to(&device), sizeof device, AMDGPU_INFO_DEV_INFO};
    kernel_.observe(DRM_IOCTL_AMDGPU_INFO, &info);
  }

  template <typename Request>
  int call(unsigned long code, Request&& request) {
    return kernel_.handle(code, &request).value_or(1);
  }

  uint32_t create_buffer() {
    drm_amdgpu_gem_create request{.in = {.bo_size = 100}};
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_GEM_CREATE, request), 0);
    return request.out.handle;
  }

  uint32_t* map_for_host(uint32_t handle) {
    drm_amdgpu_gem_mmap request{.in = {.handle = handle}};
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_GEM_MMAP, request), 0);
    return static_cast<uint32_t*>(
        kernel_.map_for_host(nullptr, kPage, MAP_SHARED, static_cast<off64_t>(request.out.addr_ptr)));
  }

  int map_for_gpu(uint32_t handle, uint64_t address, uint64_t size = kPage) {
    return call(DRM_IOCTL_AMDGPU_GEM_VA,
                drm_amdgpu_gem_va{handle, 0, AMDGPU_VA_OP_MAP, AMDGPU_VM_PAGE_WRITEABLE, address, 0, size});
  }

  uint32_t create_sync_object() {
    drm_syncobj_create request{};
    EXPECT_EQ(call(DRM_IOCTL_SYNCOBJ_CREATE, request), 0);
    return request.handle;
  }

  int wait(uint32_t handle, uint64_t point, int64_t deadline, uint32_t flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT) {
    return call(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT,
                drm_syncobj_timeline_wait{pointer_to(&handle), pointer_to(&point), deadline, 1, flags});
  }

  // Submits a packet that writes 7 to kTargetAddress, and signals the point.
  int submit_write(uint32_t sync_object, uint64_t point) {
    const uint32_t commands = create_buffer();
    const Words words = packet(0x37, {5 << 8, static_cast<uint32_t>(kTargetAddress), kTargetAddress >> 32, 7});
    std::copy(words.begin(), words.end(), map_for_host(commands));
    map_for_gpu(commands, kCommandAddress);
    const drm_amdgpu_cs_chunk_ib buffer{.va_start = kCommandAddress,
                                        .ib_bytes = static_cast<uint32_t>(words.size() * 4)};
    const drm_amdgpu_cs_chunk_syncobj signal{sync_object, 0, point};
    const drm_amdgpu_cs_chunk chunks[] = {
        {AMDGPU_CHUNK_ID_IB, sizeof buffer / 4, pointer_to(&buffer)},
        {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, sizeof signal / 4, pointer_to(&signal)}};
    const uint64_t pointers[] = {pointer_to(&chunks[0]), pointer_to(&chunks[1])};
    return call(DRM_IOCTL_AMDGPU_CS, drm_amdgpu_cs{.in = {.num_chunks = 2, .chunks = pointer_to(pointers)}});
  }

 private:
  simulator::Kernel kernel_;
};

TEST_F(KernelTest, AThreadWakesWhenItsPointIsSubmitted) {
  const uint32_t target = create_buffer(), timeline = create_sync_object();
  ASSERT_EQ(map_for_gpu(target, kTargetAddress), 0);
  const uint32_t* contents = map_for_host(target);
  std::thread waiter([&] {
    EXPECT_EQ(wait(timeline, 5, INT64_MAX), 0);
    EXPECT_EQ(contents[0], 7);
  });
  EXPECT_EQ(submit_write(timeline, 6), 0);
  waiter.join();
  EXPECT_EQ(wait(timeline, 7, 0), -ETIME);
  EXPECT_EQ(wait(timeline, 7, 0, 0), -EINVAL);
}

TEST_F(KernelTest, BinaryStateTravelsThroughFiles) {
  const uint32_t first = create_sync_object(), second = create_sync_object();
  drm_syncobj_handle shared{.handle = first};
  ASSERT_EQ(call(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, shared), 0);
  ASSERT_EQ(call(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, shared), 0);
  drm_syncobj_handle fence{.handle = first, .flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE};
  EXPECT_EQ(call(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, fence), -EINVAL);

  ASSERT_EQ(call(DRM_IOCTL_SYNCOBJ_SIGNAL, drm_syncobj_array{pointer_to(&shared.handle), 1}), 0);
  ASSERT_EQ(call(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, fence), 0);
  EXPECT_EQ(call(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE,
                 drm_syncobj_handle{second, DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE, fence.fd}),
            0);
  EXPECT_EQ(call(DRM_IOCTL_SYNCOBJ_RESET, drm_syncobj_array{pointer_to(&first), 1}), 0);
  EXPECT_EQ(wait(shared.handle, 0, 0), -ETIME);
  EXPECT_EQ(wait(second, 0, 0), 0);
  close(shared.fd);
  close(fence.fd);
}

TEST(Preload, SaysWhatTheCpuLacks) {
  const ProcessResult result = run_process(
      {"true"}, {.environment = {"LD_LIBRARY_PATH=" + build_dir() + "/lib", "LD_PRELOAD=libvkgraft_simulator.so",
                                 "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2"}});
  EXPECT_EQ(result.status, simulator::kFaultExitStatus);
  EXPECT_NE(result.err.find("this CPU lacks AVX2"), std::string::npos) << result.err;
}

TEST_F(KernelTest, TheGpuWritesToUserMemory) {
  alignas(kPage) static uint32_t memory[kPage / 4];
  drm_amdgpu_gem_userptr request{.addr = pointer_to(memory), .size = kPage};
  ASSERT_EQ(call(DRM_IOCTL_AMDGPU_GEM_USERPTR, request), 0);
  EXPECT_EQ(map_for_gpu(request.handle, kTargetAddress, 2 * kPage), -EINVAL);
  ASSERT_EQ(map_for_gpu(request.handle, kTargetAddress), 0);
  EXPECT_EQ(submit_write(create_sync_object(), 1), 0);
  EXPECT_EQ(memory[0], 7);
}

TEST_F(KernelTest, AClosedBufferLosesItsAddressAndAFaultEndsTheProcess) {
  const uint32_t target = create_buffer();
  ASSERT_EQ(map_for_gpu(target, kTargetAddress), 0);
  ASSERT_EQ(call(DRM_IOCTL_GEM_CLOSE, drm_gem_close{target}), 0);
  EXPECT_EXIT(submit_write(create_sync_object(), 1), testing::ExitedWithCode(simulator::kFaultExitStatus),
              "vkgraft simulator: write of unmapped address 0x800000020000");
}

}  // namespace
}  // namespace vkgraft::test
