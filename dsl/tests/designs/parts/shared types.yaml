types:
  PageSize: {type: u32, maximum: 100, default: 20}
