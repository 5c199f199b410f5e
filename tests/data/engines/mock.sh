#!/bin/sh
# A UCI engine that moves a knight out and back, with one fault.
# Usage: mock.sh FAULT [FILE]
fault=$1
file=$2
plies=0
while read -r command rest; do
    [ "$fault" = log ] && echo "$command $rest" >>"$file"
    case $command in
    uci)
        [ "$fault" = mute ] && continue
        printf 'Mock \351\377 says hello\r\nid name Mock\r\noption name\r\n'
        printf 'option name Own Style type check default false\r\n'
        printf 'option name UCI_LimitStrength type check default false\r\noption name UCI_Elo type spin\r\n'
        printf 'option name EvalFile type string default\r\n'
        [ "$fault" = standard ] || printf 'option name UCI_Chess960 type check default false\r\n'
        printf 'option name Threads type spin default 4 min 1 max 8\r\nuciok \r\n'
        ;;
    isready) echo readyok ;;
    position)
        case $rest in *moves*) moves=${rest#*moves} ;; *) moves= ;; esac
        # shellcheck disable=SC2086
        set -- $moves
        plies=$#
        ;;
    go)
        case $fault in
        crash) echo "out of luck" >&2; exit 3 ;;
        crash-once) [ -e "$file" ] || { : >"$file"; exit 3; } ;;
        vanish) rm "$0"; exit 3 ;;
        illegal) echo "bestmove a1a1"; continue ;;
        stall) continue ;;
        wait)
            : >"$file.asked"
            until [ -e "$file" ]; do sleep 0.01; done
            ;;
        greedy) echo "info nodes 99999999"; continue ;;
        flood) while :; do echo "info string thinking"; done ;;
        hang)
            trap '' HUP INT TERM
            sleep 600 &
            echo "$$ $!" >>"$file"
            wait
            ;;
        esac
        set -- g1f3 g8-f6 F3G1 f6g8
        shift $((plies % 4))
        echo "info depth 2 score cp 7 nodes 20 pv $1"
        [ "$fault" = bound ] && echo "info depth 3 score cp $((900 - plies % 2 * 1800)) lowerbound"
        echo "bestmove $1"
        [ "$fault" = stutter ] && echo "bestmove $1"
        ;;
    quit) exit ;;
    esac
done
