# A night's agent. It sleeps for as long as its line's file in $1 says, and reports a cent for each second.
. "$1/$AUTOBUILD_LINE"
own=tasks/$AUTOBUILD_LINE.txt
spend() { sleep "$1" && printf '{"costUsd":%se-2,%s}' "$1" "$2" >"$AUTOBUILD_RESULT"; }

if [ "$AUTOBUILD_ROLE" = review ]; then
  case $(cat "$own") in
    rejected) spend "$review" '"verdict":"reject","findings":[{"text":"Do it again."}]' ;;
    *) spend "$review" '"verdict":"approve"' ;;
  esac
  exit
fi

for earlier in $after; do
  [ -e "tasks/$earlier.txt" ] || { echo "The work of $earlier is missing." >&2; exit 1; }
done
if [ -e "$own" ]; then seconds=$rework quality=good; else seconds=$build quality=$first_try; fi
spend "$seconds" '"summary":"Built."' || exit
echo "$quality" >"$own"
if [ -n "$shared" ]; then
  # Keeps both sides of a conflict.
  rows=$(grep -x 't[0-9]*' "$shared" | grep -vx "$AUTOBUILD_LINE" | awk '!seen[$0]++'; echo "$AUTOBUILD_LINE")
  echo "$rows" >"$shared"
fi
