# shellcheck shell=bash
# Completes swelterctl's verbs from its help, and slides, outputs, zones and variables from the daemon.

_swelterctl() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local verb='' choices='' suffix=' ' choice i
    local -a ask=("${COMP_WORDS[0]}") zone=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --socket) ask+=(--socket "${COMP_WORDS[++i]}") ;;
        --output) ((++i)) ;;
        --zone) zone=(--zone "${COMP_WORDS[++i]}") ;;
        -*) ;;
        *) verb=${verb:-${COMP_WORDS[i]}} ;;
        esac
    done

    COMPREPLY=()
    case $previous:$verb:$current in
    --output:*) choices=$("${ask[@]}" status 2>/dev/null | sed -n 's/^Output *\([^:]*\):.*/\1/p') ;;
    --zone:*) choices=$("${ask[@]}" status 2>/dev/null | sed -n 's/^Zone *\(.*\): [0-9]*x[0-9]* at .*/\1/p') ;;
    --socket:* | *:screenshot:[!-]* | *:screenshot:)
        compopt -o default +o nospace 2>/dev/null
        return
        ;;
    --for:* | --until:* | --qr:* | --width:* | --priority:*) return ;;
    *:set:-*) choices=$'--for\n--until' ;;
    *:alert:-*) choices=$'--slide\n--for\n--priority' ;;
    *:notice:-*) choices=$'--qr\n--for' ;;
    *:dismiss:*) choices=--priority ;;
    *:unset:-*) choices=--all ;;
    *::-*) choices=$'--socket\n--json\n--output\n--zone\n--help\n--version' ;;
    *:*:-*) choices=$'--output\n--zone\n--json' ;;
    --slide:* | *:goto:*) choices=$("${ask[@]}" list "${zone[@]}" 2>/dev/null | sed 's/^. *[^ ]* *//; s/  (skipped: .*//') ;;
    *:power:*) choices=$'on\noff\nauto' ;;
    *:set:* | *:unset:*)
        choices=$("${ask[@]}" status 2>/dev/null | sed -n 's/^\(Variables\)\? *\([^ ]*\) = .*/\2/p')
        [[ $verb == set ]] && suffix='='
        ;;
    *::*) choices=$("${ask[@]}" --help | sed -n 's/^  \([a-z]\+\).*/\1/p') ;;
    esac
    # Not compgen, which would expand what a file's name contains.
    while IFS= read -r choice; do
        printf -v choice %q "$choice"
        [[ $choice != "''" && $choice == "$current"* ]] && COMPREPLY+=("$choice$suffix")
    done <<<"$choices"
    return 0
}
complete -o nospace -F _swelterctl swelterctl
