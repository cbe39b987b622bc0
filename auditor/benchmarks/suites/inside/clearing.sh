# Undoes whatever was done to the folders that a task's scripts rely on. The harness appends the calls.
# Most folders are untouched, and starting no program for those saves a good part of a task's cost.

usable() {
  [ -d "$1" ] && [ -r "$1" ] && [ -w "$1" ] && [ -x "$1" ]
}

empty() {
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -e "$entry" ] || [ -L "$entry" ]; then return 1; fi
  done
}

reopen() {
  for each; do
    usable "$each" || { mkdir -p "$each"; chmod u+rwx "$each"; }
  done
}

# A mount point is emptied, and stays.
remove() {
  for each; do
    if [ -L "$each" ]; then
      rm -f "$each" || exit 1
    elif [ -e "$each" ]; then
      chmod -R u+rwx "$each"
      rm -rf "$each" 2> /dev/null
      empty "$each" || exit 1
    fi
  done
}

clear() {
  for folder; do
    if [ -L "$folder" ] || ! usable "$folder" || ! empty "$folder"; then remove "$folder"; fi
  done
}

# A link to where the verifier will be could have it compare its own answers with themselves.
drop_links() {
  find "$@" -xdev -type d ! -perm -500 -exec chmod u+rx {} ';' -o -type l -exec sh -c '
    for link; do
      case "/$(readlink "$link")/ $(realpath -m "$link" || echo /)/" in
        */proc/* | *" //" | *" /task/"* | *" /tests/"* | *" /logs/"* | *" /dev/"*)
          chmod u+w "${link%/*}"
          rm -f "$link";;
      esac
    done' sh {} +
}
