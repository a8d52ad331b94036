#include "pager/os/chunks.h"

#include <sys/mman.h>

#include <array>
#include <new>
#include <ranges>

#include "absl/cleanup/cleanup.h"
#include "pager/os/process.h"

namespace ortet::pager {
namespace {

// Chunks that no transaction is using, under ProcessMutex.
std::array<Page*, 8> idle_chunks;
size_t idle_count = 0;

Page* TakeIdleChunk() {
  const std::scoped_lock lock(ProcessMutex());
  return idle_count == 0 ? nullptr : idle_chunks[--idle_count];
}

bool KeepIdleChunk(Page* chunk) {
  const std::scoped_lock lock(ProcessMutex());
  if (idle_count == idle_chunks.size()) return false;
  idle_chunks[idle_count++] = chunk;
  return true;
}

void* MapZeros(size_t size) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

// A huge page has to be aligned to its size, so this maps twice as much and trims both ends.
Page* MapChunk() {
  void* const mapped = MapZeros(2 * Chunks::kBytes);
  if (mapped == MAP_FAILED) {
    void* const unaligned = MapZeros(Chunks::kBytes);
    if (unaligned == MAP_FAILED) throw std::bad_alloc();
    return static_cast<Page*>(unaligned);
  }
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) % Chunks::kBytes;
  char* const chunk = static_cast<char*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(chunk + Chunks::kBytes, Chunks::kBytes - lead);
  madvise(chunk, Chunks::kBytes, MADV_HUGEPAGE);
  return reinterpret_cast<Page*>(chunk);
}

}  // namespace

void Chunks::Clear() {
  // The first chunk, which is the warmest, is given back last and so taken first.
  for (Page* chunk : std::views::reverse(chunks_)) {
    if (!KeepIdleChunk(chunk)) munmap(chunk, Chunks::kBytes);
  }
  chunks_.clear();
}

void Chunks::Add() {
  Page* const idle = TakeIdleChunk();
  Page* const chunk = idle != nullptr ? idle : MapChunk();
  absl::Cleanup unmap = [&] { munmap(chunk, Chunks::kBytes); };
  chunks_.push_back(chunk);
  std::move(unmap).Cancel();
}

}  // namespace ortet::pager
