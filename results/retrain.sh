#!/bin/sh
# Usage: sh results/retrain.sh LEADERBOARD [options of zoo.compare, such as --source and --out]
set -eu
results=$(dirname "$0") board=$1
shift
# The rows are named, so that a model added to the zoo does not change what a leaderboard holds.
six=cnn1d,lstm,hybrid,deepconvlstm,dilated-sru,cnn-lstm-attention
searched=harnas-s,harnas-m,harnas-l
classic=random-forest,minirocket
others=harnas,cnn-lstm,cnn2d,tinyhar,tinierhar,attend-discriminate,deepsense,optconvnet
others=$others,local-error-cnn,local-error-cnn-pred,local-error-cnn-sim,local-error-cnn-backprop

compare() { python -m zoo.compare --out "$results" "$@"; }

# The searched networks as they are, beside the six at quarter width.
transfer() {
  compare --models "$searched,$classic" "$@"
  compare --models "$six" --width 0.25 "$@"
}

case $board in
  uci-har)
    compare --dataset uci-har --models "$searched" --seeds 5 "$@"
    compare --dataset uci-har --models "$six,$others" --width 0.25 --seeds 3 "$@"
    compare --dataset uci-har --models "$six,$classic" "$@" ;;
  hapt)
    compare --dataset hapt --models "$searched,$classic" "$@"
    compare --dataset hapt --models "$six,$others" --width 0.25 "$@" ;;
  watch)
    compare --dataset watch --models "$six,$others" --width 0.25 "$@"
    compare --dataset watch --models "$six,$searched,$classic" "$@"
    compare --dataset watch --models "$(printf %s, "$results"/watch/compact-????????.json)" --seeds 3 "$@" ;;
  unimib-shar | daphnet)
    transfer --dataset "$board" --protocol subjects "$@" ;;
  wrist)
    transfer --rate 30 --caveat "derived: one wrist unit of Opportunity, scaled per subject" "$@" ;;
  radar)
    set -- --caveat "derived: cut from a third party's spectrogram images" "$@"
    transfer "$@"
    compare --models cnn2d,cnn-lstm,cnn-lstm-attention "$@" ;;
  *)
    echo "There is no leaderboard $board. See $results/README.md." >&2
    exit 2 ;;
esac
