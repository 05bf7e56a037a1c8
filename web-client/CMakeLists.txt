# Puts the files that the daemon embeds and serves into web/: the viewer, and its gallery of scenes.

set(node_modules ${PROJECT_SOURCE_DIR}/node_modules)
if(NOT EXISTS ${node_modules}/.bin/esbuild)
  message(FATAL_ERROR "The viewer's npm packages are missing: run scripts/setup build")
endif()

set(web ${CMAKE_BINARY_DIR}/web)
set(client ${PROJECT_SOURCE_DIR}/clients/js)
set(generated ${CMAKE_BINARY_DIR}/generated/js)
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
file(GLOB scenes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenes/*.json)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.ts style/*.css ${client}/src/*.ts)

add_custom_command(
  OUTPUT ${web}/viewer.js ${web}/decoder.js ${web}/viewer.css
  COMMAND ${client}/generate-protobuf ${generated}
  # NODE_PATH lets generated code find its runtime from a build directory outside the source tree.
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${node_modules}
          ${node_modules}/.bin/esbuild viewer=src/main.ts viewer=style/viewer.css
          decoder=src/stream/worker.ts --bundle --minify
          --format=esm --target=es2022 "--alias:#proto=${generated}" --log-level=warning
          --outdir=${web}
  DEPENDS ${sources} ${protos} ${client}/generate-protobuf ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the viewer"
  VERBATIM)

add_custom_command(
  OUTPUT ${web}/gallery.json
  COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/list-scenes.mjs ${web}/gallery.json ${scenes}
  DEPENDS list-scenes.mjs ${scenes}
  VERBATIM)

# With these, which scripts/build-wasm makes, the viewer can predict.
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/build/client/rotorwire-?d.wasm)

set(web_files ${web}/viewer.js ${web}/decoder.js ${web}/viewer.css ${web}/gallery.json)
foreach(source ${CMAKE_CURRENT_SOURCE_DIR}/index.html ${CMAKE_CURRENT_SOURCE_DIR}/favicon.svg ${scenes}
               ${modules})
  cmake_path(GET source FILENAME name)
  if(source IN_LIST scenes)
    set(name scenes/${name})
  endif()
  add_custom_command(
    OUTPUT ${web}/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${source} ${web}/${name}
    DEPENDS ${source}
    VERBATIM)
  list(APPEND web_files ${web}/${name})
endforeach()

add_custom_target(web_client ALL DEPENDS ${web_files})
set(ROTORWIRE_WEB_ROOT ${web} PARENT_SCOPE)
set(ROTORWIRE_WEB_FILES ${web_files} PARENT_SCOPE)
