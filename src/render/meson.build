render = declare_dependency(dependencies: [base])
