# Usage: cmake -DOUTPUT=FILE -DFILES=A;B -P embed.cmake
# Writes the C source of the table that src/serve/page_files.h declares.

set(arrays "")
set(rows "")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  string(MAKE_C_IDENTIFIER "file_${name}" symbol)
  file(READ "${path}" hex HEX)
  file(SHA1 "${path}" digest)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char ${symbol}[] = {${bytes}};\n")
  string(APPEND rows "    {\"${name}\", \"\\\"${digest}\\\"\", ${symbol}, sizeof ${symbol}},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"serve/page_files.h\"\n\n${arrays}\n"
                       "const struct page_file page_files[] = {\n${rows}    {0},\n};\n")
