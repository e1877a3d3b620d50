state = declare_dependency(dependencies: [base])
