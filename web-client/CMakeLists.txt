# Bundles the viewer into the four files that the daemon embeds and serves.

set(node_modules ${PROJECT_SOURCE_DIR}/node_modules)
if(NOT EXISTS ${node_modules}/.bin/esbuild)
  message(FATAL_ERROR "The viewer's npm packages are missing: run scripts/setup build")
endif()

set(web ${CMAKE_BINARY_DIR}/web)
set(generated ${CMAKE_BINARY_DIR}/generated/js)
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.ts)

add_custom_command(
  OUTPUT ${web}/viewer.js
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/generate-protobuf ${generated}
  # NODE_PATH lets generated code find its runtime from a build directory outside the source tree.
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${node_modules}
          ${node_modules}/.bin/esbuild src/main.ts --bundle --minify --format=esm --target=es2022
          "--alias:#proto=${generated}" --log-level=warning --outfile=${web}/viewer.js
  DEPENDS ${sources} ${protos} generate-protobuf ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the viewer"
  VERBATIM)

set(web_files ${web}/viewer.js)
foreach(name index.html viewer.css favicon.svg)
  add_custom_command(
    OUTPUT ${web}/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${web}/${name}
    DEPENDS ${name}
    VERBATIM)
  list(APPEND web_files ${web}/${name})
endforeach()

add_custom_target(web_client ALL DEPENDS ${web_files})
set(ROTORWIRE_WEB_FILES ${web_files} PARENT_SCOPE)
