// Streams, events, and capturing them into graphs. The handles are pointers to these structs.
#include <atomic>
#include <chrono>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "machine.h"

// NOLINTBEGIN(readability-identifier-naming)
struct CUgraph_st {
  std::vector<std::function<void()>> steps;
  unsigned long long id = 0;
  bool is_spoilt = false;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  int device;
  int priority;
  cudaGraph_t capture = nullptr;
};

struct CUevent_st {
  int device;
  cudaGraph_t capture = nullptr;  ///< The one that it was last recorded in.
  std::chrono::steady_clock::time_point time{};
};
// NOLINTEND(readability-identifier-naming)

namespace stand_in {
namespace {

thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

std::set<cudaStream_t>& capturing() {
  static auto* const streams = new std::set<cudaStream_t>;
  return *streams;
}

cudaGraph_t capture_of(cudaStream_t stream) {
  const auto held = lock();
  return capturing().contains(stream) ? stream->capture : nullptr;
}

void join_capture(cudaStream_t stream, cudaGraph_t graph) {
  const auto held = lock();
  stream->capture = graph;
  capturing().insert(stream);
}

cudaError_t spoil(cudaGraph_t capture, std::string_view call) {
  capture->is_spoilt = true;
  return refuse(cudaErrorStreamCaptureUnsupported,
                std::string(call) + " is not permitted while a stream is being captured");
}

}  // namespace

int device_of(cudaStream_t stream) {
  return stream == nullptr || stream == cudaStreamLegacy ? current_device() : stream->device;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  if (const cudaGraph_t capture = capture_of(stream)) {
    const auto held = lock();
    capture->steps.push_back(std::move(work));
  } else if (stand_in_has_values()) {
    work();
  }
  return cudaSuccess;
}

cudaError_t refuse_in_capture(std::string_view call) {
  const auto held = lock();
  if (capturing().empty() || capture_mode == cudaStreamCaptureModeRelaxed) return cudaSuccess;
  return spoil((*capturing().begin())->capture, call);
}

cudaError_t wait_for(cudaStream_t stream) {
  note("wait", "stream", stream);
  const cudaGraph_t capture = capture_of(stream);
  return capture != nullptr ? spoil(capture, "a wait") : refuse_in_capture("a wait");
}

}  // namespace stand_in

using namespace stand_in;

void stand_in_enqueue(void* stream, const std::function<void()>& work) {
  enqueue(static_cast<cudaStream_t>(stream), work);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned /*flags*/, int priority) {
  *stream = new CUstream_st{current_device(), priority};
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  *priority = stream == nullptr ? 0 : stream->priority;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t /*stream*/) { return refuse_in_capture("a query"); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return wait_for(stream); }

cudaError_t cudaDeviceSynchronize() {
  note("wait", "device", nullptr);
  return refuse_in_capture("a wait");
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st{current_device()};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (event->device != device_of(stream))
    return refuse(cudaErrorInvalidResourceHandle, "an event on a stream of another device");
  event->capture = capture_of(stream);
  event->time = std::chrono::steady_clock::now();
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t /*event*/) { return refuse_in_capture("a query"); }

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) {
  note("wait", "event", nullptr);
  return refuse_in_capture("a wait");
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  note("order", "event", stream);
  const cudaGraph_t capture = capture_of(stream);
  if (capture == event->capture) return cudaSuccess;
  if (capture != nullptr) return spoil(capture, "depending on work outside the graph");
  if (stream == nullptr) return spoil(event->capture, "using the default stream");
  join_capture(stream, event->capture);
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  static std::atomic<unsigned long long> captures = 0;
  if (stream == nullptr || capture_of(stream) != nullptr)
    return refuse(cudaErrorIllegalState, "this stream cannot begin a capture");
  join_capture(stream, new CUgraph_st{.steps = {}, .id = ++captures});
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const auto held = lock();
  *graph = capture_of(stream);
  if (*graph == nullptr) return refuse(cudaErrorIllegalState, "this stream is not being captured");
  std::erase_if(capturing(), [&](cudaStream_t each) { return each->capture == *graph; });
  if (!(*graph)->is_spoilt) return cudaSuccess;
  delete std::exchange(*graph, nullptr);
  return refuse(cudaErrorStreamCaptureInvalidated, "an earlier error spoilt the capture");
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  const cudaGraph_t capture = capture_of(stream);
  *status = capture == nullptr   ? cudaStreamCaptureStatusNone
            : capture->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                 : cudaStreamCaptureStatusActive;
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** /*dependencies*/,
                                     const cudaGraphEdgeData** /*edges*/, size_t* dependencies) {
  const cudaGraph_t capture = capture_of(stream);
  if (id != nullptr) *id = capture != nullptr ? capture->id : 0;
  if (graph != nullptr) *graph = capture;
  if (dependencies != nullptr) *dependencies = 0;
  return cudaStreamIsCapturing(stream, status);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* /*nodes*/, size_t* count) {
  *count = graph->steps.size();
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *runnable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(runnable, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  note("launch", "graph", stream);
  for (const auto& step : runnable->steps) enqueue(stream, step);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
  delete runnable;
  return cudaSuccess;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
