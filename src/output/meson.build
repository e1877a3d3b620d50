output = declare_dependency(dependencies: [base])
