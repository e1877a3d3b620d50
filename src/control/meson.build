control = declare_dependency(dependencies: [base])
