# The program, with its manual, its scenes and its service.

set(out ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(
  OUTPUT ${out}/rotorwire.1.gz
  COMMAND ${ROTORWIRE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/man_page.py $<TARGET_FILE:rotorwire>
          ${CMAKE_CURRENT_SOURCE_DIR}/rotorwire.1.in ${out}/rotorwire.1.gz
  DEPENDS rotorwire man_page.py rotorwire.1.in
  COMMENT "Writing the man page"
  VERBATIM)
add_custom_command(
  OUTPUT ${out}/copyright
  COMMAND ${ROTORWIRE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/copyright.py ${PROJECT_SOURCE_DIR}
          ${out}/copyright
  DEPENDS copyright.py ../LICENSE ../package-lock.json
  VERBATIM)
add_custom_target(package_documents ALL DEPENDS ${out}/rotorwire.1.gz ${out}/copyright)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME server)
install(TARGETS rotorwire)
install(DIRECTORY ../scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/rotorwire)
install(DIRECTORY ../proto DESTINATION ${CMAKE_INSTALL_DATADIR}/rotorwire
        FILES_MATCHING PATTERN *.proto PATTERN __pycache__ EXCLUDE)
install(FILES ${out}/rotorwire.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ../README.md ${out}/copyright TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)
install(FILES rotorwire.sysusers DESTINATION lib/sysusers.d RENAME rotorwire.conf)

configure_file(install-service.cmake.in install-service.cmake @ONLY)
install(SCRIPT ${out}/install-service.cmake)
