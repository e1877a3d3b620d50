input = declare_dependency(dependencies: [base])
