# Writes the man page PAGE from the help of PROGRAM, so that each option is described once.
function(help_of result)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  set(${result} ".nf\n${text}.fi\n" PARENT_SCOPE)
endfunction()

help_of(overview)
file(WRITE ${PAGE} ".TH LABELMESH 1 \"\" \"labelmesh ${VERSION}\"
.SH NAME
labelmesh \\- label the rows of several sites without pooling them
.SH DESCRIPTION
${overview}.SH COMMANDS
")
string(REGEX MATCHALL "\n  [a-z]+  " rows "${overview}")
foreach(row IN LISTS rows)
  string(STRIP "${row}" command)
  help_of(text ${command})
  file(APPEND ${PAGE} ".SS ${command}\n${text}")
endforeach()
file(APPEND ${PAGE} ".SH EXIT STATUS
0 when done, 2 for bad input or usage, and 1 for any other failure.
.SH SEE ALSO
The manual in /usr/share/doc/labelmesh, and the examples in /usr/share/labelmesh/examples.
")
