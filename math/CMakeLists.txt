find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_file(HIGHWAY_HEADER hwy/highway.h REQUIRED)
find_package(TBB REQUIRED)
find_package(Boost REQUIRED)

labelmesh_folder(math)
target_link_libraries(labelmesh_math PUBLIC Eigen3::Eigen PRIVATE TBB::tbb $<BUILD_INTERFACE:Boost::headers>)
target_compile_features(labelmesh_math PUBLIC cxx_std_20)
target_compile_options(labelmesh_math PRIVATE $<$<NOT:$<BOOL:${LABELMESH_SANITIZE}>>:-O3> -fno-math-errno
                                              -fno-trapping-math)
# Kernels are built for the baseline, SSSE3, AVX2 and AVX-512, and chosen when the program starts.
target_compile_definitions(labelmesh_math PRIVATE HWY_COMPILE_ALL_ATTAINABLE
                           "HWY_DISABLED_TARGETS=(HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
