# Compiles every .proto file into nanopb structs and the codec's tables: the target `messages`.

if(NOT ROTORWIRE_WASM)
  find_package(nanopb CONFIG REQUIRED)
endif()
find_program(PROTOC protoc REQUIRED)

# The first Python on PATH need not be the one that the system's protobuf package is for.
function(has_protobuf result candidate)
  execute_process(COMMAND ${candidate} -c "import google.protobuf.descriptor_pb2"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(ROTORWIRE_PYTHON python3 VALIDATOR has_protobuf REQUIRED)

set(out ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB protos CONFIGURE_DEPENDS *.proto)
set(generated ${out}/messages.c ${out}/messages.h)
foreach(proto ${protos})
  cmake_path(GET proto STEM stem)
  list(APPEND generated ${out}/${stem}.pb.c ${out}/${stem}.pb.h)
endforeach()

add_custom_command(
  OUTPUT ${generated}
  COMMAND ${PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR} --descriptor_set_out=descriptors.pb ${protos}
  COMMAND ${ROTORWIRE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py descriptors.pb .
  COMMAND ${PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR} --nanopb_opt=-q,-fnanopb.options --nanopb_out=.
          ${protos}
  DEPENDS ${protos} generate_tables.py
  COMMENT "Compiling the schema"
  VERBATIM)

add_library(messages OBJECT ${generated})
target_include_directories(messages SYSTEM PUBLIC ${out})
target_include_directories(messages PUBLIC ${PROJECT_SOURCE_DIR}/server)
target_link_libraries(messages PUBLIC nanopb::protobuf-nanopb-static)
