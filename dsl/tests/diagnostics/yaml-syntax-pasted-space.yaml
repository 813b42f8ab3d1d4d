name: demo
version: 1.0.0
title: Demo
tools:
  ping:
    description: Answer.
