# The tests compile and run all of these in one program, so beside them each is built only by name.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE leibler_own)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ${LEIBLER_BUILD_TESTS})
endforeach()
