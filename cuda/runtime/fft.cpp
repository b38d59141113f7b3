// cuFFT's plans, and the transforms of one, two and three dimensions that they make.

#include <algorithm>
#include <map>
#include <utility>

#include "cuda/runtime/fft_api.h"
#include "cuda/runtime/fourier.h"
#include "cuda/runtime/graph.h"
#include "cuda/runtime/library.h"
#include "cuda/runtime/order.h"

namespace warplens::runtime {
namespace {

// These stand for cuFFT's own results while a call fails.
constexpr cudaError_t kBadPlan = cudaErrorInvalidResourceHandle, kBadSize = cudaErrorInvalidConfiguration,
                      kBadType = cudaErrorNotSupported;

struct Plan {
  std::optional<cufftType> type;  // none until it is made
  Transform transform;
  cudaStream_t stream = nullptr;
};

struct Plans {
  std::map<cufftHandle, Plan> all;
  cufftHandle next = 1;
};

// As cufftPlanMany takes it.
struct Given {
  const int* sides = nullptr;
  int step = 1;
  int batch_step = 0;
};

struct Request {
  int rank = 0;
  const int* sides = nullptr;
  cufftType type = CUFFT_C2C;
  int batches = 1;
  Given in, out;
};

cufftResult result_of(const char* function, const std::function<void()>& body) {
  switch (library_call(function, body)) {
    case cudaSuccess:
      return CUFFT_SUCCESS;
    case kBadPlan:
      return CUFFT_INVALID_PLAN;
    case kBadSize:
      return CUFFT_INVALID_SIZE;
    case kBadType:
      return CUFFT_INVALID_TYPE;
    case cudaErrorInvalidValue:
      return CUFFT_INVALID_VALUE;
    case cudaErrorMemoryAllocation:
      return CUFFT_ALLOC_FAILED;
    default:
      return CUFFT_EXEC_FAILED;
  }
}

Plan& plan_at(cufftHandle handle) {
  require(lasting<Plans>().all.contains(handle), "there is no such plan", kBadPlan);
  return lasting<Plans>().all.at(handle);
}

cufftHandle keep(const Plan& plan) {
  notice(
      "cuFFT is worked out on the host and is not traced. It is done in doubles, so last digits may differ from a "
      "GPU's.");
  Plans& plans = lasting<Plans>();
  plans.all[plans.next] = plan;
  return plans.next++;
}

Transform::Sides sides_from(const int* sides, int rank) {
  Transform::Sides all{1, 1, 1};
  std::copy_n(sides, rank, all.end() - rank);
  return all;
}

Plan plan_for(const Request& request) {
  const auto is_any = [&](std::initializer_list<cufftType> types) {
    return std::ranges::count(types, request.type) > 0;
  };
  require(is_any({CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}),
          "the type is none of the cufftType", kBadType);
  require(request.rank >= 1 && request.rank <= 3 && request.sides != nullptr, "a transform has 1 to 3 dimensions",
          kBadSize);
  Transform transform{.has_doubles = is_any({CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}),
                      .sides = sides_from(request.sides, request.rank),
                      .batches = request.batches};
  require(std::ranges::min(transform.sides) > 0 && request.batches > 0, "a size or the count of batches is below 1",
          kBadSize);
  if (is_any({CUFFT_R2C, CUFFT_D2Z})) transform.kind = Transform::Kind::kFromReal;
  if (is_any({CUFFT_C2R, CUFFT_Z2D})) transform.kind = Transform::Kind::kToReal;
  if (request.in.sides == nullptr || request.out.sides == nullptr) return {request.type, transform};
  const auto spacing_of = [&](const Given& given) {
    const Transform::Spacing spacing{sides_from(given.sides, request.rank), given.step, given.batch_step};
    require(spacing.step > 0 && spacing.batch_step >= 0 && std::ranges::min(spacing.sides) >= 0,
            "a stride is below 1, or a distance or an embedding below 0");
    return spacing;
  };
  transform.in = spacing_of(request.in);
  transform.out = spacing_of(request.out);
  return {request.type, transform};
}

cufftResult create(const char* function, cufftHandle* handle, const Request& request) {
  return result_of(function, [&] { out(handle) = keep(plan_for(request)); });
}

cufftResult make(const char* function, cufftHandle handle, const Request& request, size_t* work_bytes) {
  return result_of(function, [&] {
    Plan made = plan_for(request);
    made.stream = plan_at(handle).stream;
    plan_at(handle) = made;
    out(work_bytes) = 0;
  });
}

cufftResult execute(const char* function, cufftHandle handle, cufftType type, const void* in, void* result,
                    int direction) {
  return result_of(function, [&] {
    const Plan& plan = plan_at(handle);
    require(plan.type.has_value(), "the plan was created, and never made", kBadPlan);
    require(plan.type == type, "the plan is for another type of transform");
    require(direction == CUFFT_FORWARD || direction == CUFFT_INVERSE,
            "the direction is neither CUFFT_FORWARD nor CUFFT_INVERSE");
    require(in != nullptr && result != nullptr, "the input or the output is null");
    const auto run = [=, transform = plan.transform](cudaStream_t stream) {
      const char* const caller = std::exchange(context().function, function);
      note_result(result, apply(transform, in, result, direction == CUFFT_INVERSE), stream);
      context().function = caller;
    };
    if (!capture(plan.stream, {cudaGraphNodeTypeKernel, run})) run(plan.stream);
  });
}

}  // namespace
}  // namespace warplens::runtime

using namespace warplens::runtime;

cufftResult cufftCreate(cufftHandle* handle) {
  return result_of(__func__, [&] { out(handle) = keep({}); });
}

cufftResult cufftDestroy(cufftHandle handle) {
  return result_of(__func__, [&] {
    plan_at(handle);
    host_waits_for_all();  // it frees the plan's memory
    lasting<Plans>().all.erase(handle);
  });
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  return result_of(__func__, [&] { plan_at(handle).stream = stream; });
}

cufftResult cufftPlan1d(cufftHandle* handle, int width, cufftType type, int batches) {
  return create(__func__, handle, {1, &width, type, batches});
}

cufftResult cufftPlan2d(cufftHandle* handle, int height, int width, cufftType type) {
  return create(__func__, handle, {2, std::array{height, width}.data(), type});
}

cufftResult cufftPlan3d(cufftHandle* handle, int depth, int height, int width, cufftType type) {
  return create(__func__, handle, {3, std::array{depth, height, width}.data(), type});
}

cufftResult cufftPlanMany(cufftHandle* handle, int rank, int* sides, int* in_sides, int in_step, int in_distance,
                          int* out_sides, int out_step, int out_distance, cufftType type, int batches) {
  return create(__func__, handle,
                {rank, sides, type, batches, {in_sides, in_step, in_distance}, {out_sides, out_step, out_distance}});
}

cufftResult cufftMakePlan1d(cufftHandle handle, int width, cufftType type, int batches, size_t* work_bytes) {
  return make(__func__, handle, {1, &width, type, batches}, work_bytes);
}

cufftResult cufftMakePlan2d(cufftHandle handle, int height, int width, cufftType type, size_t* work_bytes) {
  return make(__func__, handle, {2, std::array{height, width}.data(), type}, work_bytes);
}

cufftResult cufftMakePlan3d(cufftHandle handle, int depth, int height, int width, cufftType type, size_t* work_bytes) {
  return make(__func__, handle, {3, std::array{depth, height, width}.data(), type}, work_bytes);
}

cufftResult cufftMakePlanMany(cufftHandle handle, int rank, int* sides, int* in_sides, int in_step, int in_distance,
                              int* out_sides, int out_step, int out_distance, cufftType type, int batches,
                              size_t* work_bytes) {
  return make(__func__, handle,
              {rank, sides, type, batches, {in_sides, in_step, in_distance}, {out_sides, out_step, out_distance}},
              work_bytes);
}

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex* in, cufftComplex* result, int direction) {
  return execute(__func__, handle, CUFFT_C2C, in, result, direction);
}

cufftResult cufftExecR2C(cufftHandle handle, cufftReal* in, cufftComplex* result) {
  return execute(__func__, handle, CUFFT_R2C, in, result, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle handle, cufftComplex* in, cufftReal* result) {
  return execute(__func__, handle, CUFFT_C2R, in, result, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex* in, cufftDoubleComplex* result, int direction) {
  return execute(__func__, handle, CUFFT_Z2Z, in, result, direction);
}

cufftResult cufftExecD2Z(cufftHandle handle, cufftDoubleReal* in, cufftDoubleComplex* result) {
  return execute(__func__, handle, CUFFT_D2Z, in, result, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle handle, cufftDoubleComplex* in, cufftDoubleReal* result) {
  return execute(__func__, handle, CUFFT_Z2D, in, result, CUFFT_INVERSE);
}
