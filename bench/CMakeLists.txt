add_executable(ceiling EXCLUDE_FROM_ALL ceiling.c)
target_link_libraries(ceiling PRIVATE berth_core)

add_executable(requests EXCLUDE_FROM_ALL requests.c)
target_link_libraries(requests PRIVATE berth_core)

add_executable(churn EXCLUDE_FROM_ALL churn.c)
target_link_libraries(churn PRIVATE berth_core)
