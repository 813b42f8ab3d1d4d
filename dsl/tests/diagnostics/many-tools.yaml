name: demo
version: 1.0.0
x-tool: &tool {description: Answer.}
tools: {
  t0: *tool, t1: *tool, t2: *tool, t3: *tool, t4: *tool, t5: *tool, t6: *tool,
  t7: *tool, t8: *tool, t9: *tool, t10: *tool, t11: *tool, t12: *tool, t13: *tool,
  t14: *tool, t15: *tool, t16: *tool, t17: *tool, t18: *tool, t19: *tool, t20: *tool,
  t21: *tool, t22: *tool, t23: *tool, t24: *tool, t25: *tool, t26: *tool, t27: *tool,
  t28: *tool, t29: *tool, t30: *tool, t31: *tool, t32: *tool, t33: *tool, t34: *tool,
  t35: *tool, t36: *tool, t37: *tool, t38: *tool, t39: *tool, t40: *tool, t41: *tool,
  }
