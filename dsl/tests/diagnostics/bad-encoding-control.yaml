name: demo
version: 1.0.0
title: ab
