# Builds TARGET. A comment "// refused: TEXT" in SOURCE means that the compiler must print TEXT
# directly before or after it names the next line.
cmake_minimum_required(VERSION 3.21)

execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target ${TARGET} OUTPUT_VARIABLE output
                ERROR_VARIABLE output RESULT_VARIABLE failed)
if(NOT failed)
  message(FATAL_ERROR "${SOURCE} compiles")
endif()

cmake_path(GET SOURCE FILENAME name)
string(REGEX REPLACE "[@#]" "" output "${output}")
string(REGEX REPLACE "${name}[:(]([0-9]+)" "@\\1@" output "${output}")
string(REGEX REPLACE "line ([0-9]+) of [^\n]*${name}" "@\\1@" output "${output}")  # As nvcc says it.

file(STRINGS ${SOURCE} lines)
set(next 1)
foreach(line IN LISTS lines)
  math(EXPR next "${next} + 1")
  if(line MATCHES "// refused: (.*)")
    set(text ${CMAKE_MATCH_1})
    string(REPLACE "${text}" "#" marked "${output}")
    if(NOT marked MATCHES "@${next}@[^@]*#|#[^@]*@${next}@")
      message(SEND_ERROR "${name}:${next} is not refused with '${text}'")
    endif()
  endif()
endforeach()
