# Shows Doxygen the plain comments of a header, and keeps each line's number.
#
# A comment above a declaration or after it describes that declaration. One that an empty line
# follows describes the file if it comes first, and otherwise heads a section.

function flush(    i) {
  for (i = 1; i <= held; ++i) print "/// " lines[i]
  held = 0
}

in_comment || /^ *\/\*/ || /^ *\/\/( |$)/ {
  in_comment = (in_comment || /^ *\/\*/) && !/\*\/ *$/
  sub(/ *\*\/ *$/, "")
  sub(/^ *(\/\*+|\*|\/\/) ?/, "")
  lines[++held] = $0
  next
}

held && /^$/ {
  if (is_past_the_top) {
    sub(/[:.]( |$)/, "\\ilinebr ", lines[1])
    lines[1] = "@name " lines[1]
  } else {
    lines[1] = "@file\\ilinebr " lines[1]
  }
}
held || !/^(#|$)/ { is_past_the_top = 1 }
{ flush(); sub(/ \/\* /, " /**< "); print }
