# @package _global_
defaults:
  - leaderboard
  - _self_
  - override /datasets: [multiclass]

name: leaderboard_multiclass
title: Methods for imbalanced classification, with more than two classes
description: Nothing is tuned. Related data sets are averaged first, so that each family has one vote.
parts: null
